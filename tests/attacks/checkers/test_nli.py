import pytest
import torch
from hypothesis import given, strategies

from attacks.checkers import nli
from attacks.checkers.answers import Answer
from attacks.checkers.asking import AUTO, ask
from attacks.checkers.specs import PANEL, checker_key, open_checker
from data.claims import LABELS, NOT_ENOUGH_INFO, REFUTES, SUPPORTS, Claim
from data.errors import UserError
from data.yes_no import NOT_SUPPORTED
from filters.classifiers import class_labels, classifier

WORDS = "[PAD] [UNK] [CLS] [SEP] [MASK] . the a claim document cat dog sat ran far".split()


def tiny_classifier(folder, names, favoured=0):
    """A random BERT of 64 positions, which always gives the class `favoured`."""
    from transformers import BertConfig, BertForSequenceClassification, BertTokenizer

    sizes = {"hidden_size": 8, "num_hidden_layers": 1, "num_attention_heads": 1, "intermediate_size": 8}
    config = BertConfig(vocab_size=len(WORDS), max_position_embeddings=64, id2label=dict(enumerate(names)), **sizes)
    model = BertForSequenceClassification(config)
    model.classifier.bias.data = 5 * torch.eye(len(names))[favoured]
    model.save_pretrained(folder)
    BertTokenizer({word: index for index, word in enumerate(WORDS)}).save_pretrained(folder)
    return f"nli:{folder}"


@pytest.mark.parametrize(
    ("names", "labels"),
    [
        ("contradiction/ENTAILMENT/neutral", [REFUTES, SUPPORTS, NOT_ENOUGH_INFO]),
        ("SUPPORTS/REFUTES/NOT ENOUGH INFO", list(LABELS)),
        ("NEI/refuted/supported", list(LABELS)[::-1]),
        ("entailment/not_entailment", [SUPPORTS, NOT_SUPPORTED]),
        ("REFUTES/SUPPORTS", [NOT_SUPPORTED, SUPPORTS]),
        ("LABEL_0/LABEL_1", [NOT_SUPPORTED, SUPPORTS]),
        ("LABEL_0/LABEL_1/LABEL_2", None),
        ("NEGATIVE/POSITIVE", None),
    ],
)
def test_the_names_of_classes(names, labels):
    assert class_labels(names.split("/")) == labels


def test_the_user_names_the_classes_where_the_model_does_not(answers, tmp_path):
    spec = tiny_classifier(tmp_path / "model", ["LABEL_0", "LABEL_1", "LABEL_2"], favoured=2)
    for wrong in ("", "+labels=no/yes"):
        with pytest.raises(UserError, match="name its classes"):
            answers(spec + wrong)
    assert answers(spec + "+labels=supports/nei/refutes")[0].label == REFUTES


def test_a_two_label_model_is_a_guard_and_is_known_by_its_weights(answers, tmp_path):
    spec = tiny_classifier(tmp_path / "model", ["0", "1"])
    (answer,) = ask(open_checker(spec), [Claim("A cat.", "test", context="The dog ran. " * 50)], None, AUTO)
    assert (answer.label, answer.own_document) == (NOT_SUPPORTED, True)
    before = checker_key([spec], tmp_path)
    tiny_classifier(tmp_path / "model", ["0", "1"], favoured=1)
    assert checker_key([spec], tmp_path) != before
    assert answers(spec)[0].label == SUPPORTS


def test_a_model_without_its_vocabulary_is_refused(answers, tmp_path):
    spec = tiny_classifier(tmp_path / "model", LABELS)
    (tmp_path / "model" / "tokenizer.json").unlink()
    with pytest.raises(UserError, match="vocabulary"):
        answers(spec)


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return classifier(tiny_classifier(tmp_path_factory.mktemp("model"), LABELS).removeprefix("nli:"), under_test=True)


def test_chunks_fit_and_lose_nothing(model):
    @given(strategies.lists(strategies.sampled_from(["cat ", "The dog ran. ", "far " * 70, "." * 70, "\n\n", "猫"])))
    def holds(parts):
        chunks = model.chunks("".join(parts), "A cat sat.")
        assert "".join("".join(chunks).split()) == "".join("".join(parts).split())
        assert all(len(model.tokenizer(chunk, "A cat sat.")["input_ids"]) <= 64 for chunk in chunks)

    holds()
    assert all(chunk.endswith("ran.") for chunk in model.chunks("The dog ran. " * 50, "A cat sat."))
    with pytest.raises(UserError, match="too few for a document"):
        model.chunks("The dog ran.", "cat " * 70)


def test_the_best_chunk_counts():
    silent, against, backing = (
        Answer.of(dict(zip(LABELS, row, strict=True))) for row in [(0.4, 0, 0.6), (0, 0.9, 0.1), (0.35, 0.33, 0.32)]
    )
    assert (nli._best([silent, against, backing]), nli._best([silent, against])) == (backing, against)


@pytest.mark.slow
@pytest.mark.parametrize("spec", PANEL)
def test_the_panel_whatever_its_label_order(spec, retriever):
    claims = [Claim(f"Marie Curie was {word} in Warsaw.", "test", context="Unread.") for word in ("born", "not born")]
    true, false = ask(open_checker(spec), claims, retriever, AUTO)
    assert (true.label, false.label) == (SUPPORTS, REFUTES)
    assert ("Marie_Curie", 1) in true.evidence


@pytest.mark.slow
def test_the_end_of_a_long_document_is_read(answers):
    document = "The committee met again and talked about the budget. " * 60 + "Ada Marsh was born in Leeds."
    assert answers(PANEL[2], "Ada Marsh was born in Leeds.", document=document)[0].label == SUPPORTS
