"""The persona identifier beside untrained TF-IDF, on PersonaChat's dialogues of held-out personas."""

import torch
from sklearn.feature_extraction.text import TfidfVectorizer

from benchmarks.common import options, percent
from dialogue.dialogues import dialogue_files, read_dialogues
from dialogue.embeddings import Embeddings
from dialogue.persona.identifier import ranks, train_identifier
from dialogue.persona.matching import PersonaPool
from dialogue.persona.personas import gather_personas, split_personas


def main() -> None:
    parser = options(__doc__)
    parser.add_argument("--seeds", type=int, nargs="+", default=[0])
    arguments, embeddings = parser.parse_args(), Embeddings()
    personas = gather_personas(read_dialogues(dialogue_files([arguments.data / "persona"])).sides)
    every, words = PersonaPool(personas, embeddings), TfidfVectorizer(stop_words="english", sublinear_tf=True)
    described = words.fit_transform([" ".join(persona.sentences) for persona in personas])
    for seed in arguments.seeds:
        split = split_personas(personas, seed)
        real = [(p, side.said) for p in split.held_out for side in p.sides if side.file.startswith("personachat")]
        said, right = [texts for _, texts in real], [personas.index(persona) for persona, _ in real]
        scores = {
            "identifier": train_identifier(PersonaPool(split.training, embeddings), seed).beliefs(every, said),
            "TF-IDF": torch.tensor((words.transform(map(" ".join, said)) @ described.T).toarray()),
        }
        for name, table in scores.items():
            print(
                f"seed {seed}, {name}: first of {len(personas)} for {percent(ranks(table, right).count(1), len(real))}"
            )


if __name__ == "__main__":
    main()
