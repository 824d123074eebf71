import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.errors import UserError
from dialogue.cleaning import Turn, reason
from dialogue.dialogues import Side, dialogue_files, read_dialogues
from dialogue.persona.personas import Persona, gather_personas, normalised, split_personas
from tests.support import jsonl

PARLAI = "1 your persona: I keep bees.\n2 your persona: I sing.\n3 Hello there.\tI like café, honey.\n4 Lovely!\tok\n"
CSV = (
    'user 1 personas,user 2 personas,Best Generated Conversation\n,"I keep bees.\nI sing.",'
    '"User 1: Hello there.\n* User 2: I like café, honey.\n[Later]\nUser 1: Lovely!\nUser 2: ok"\n'
)
JSONL = jsonl(
    {
        "persona": ["I keep bees.", "I sing."],
        "turns": ["Hello there.", {"text": "I like café, honey."}, "Lovely!", "ok"],
    }
)


@pytest.mark.parametrize(
    ("turn", "expected"),
    [
        (Turn("Hello there", author="AutoModerator"), "known_bot"),
        (Turn("Hello there", author="haiku_bot"), "known_bot"),
        (Turn("Hello there", author="Talbot"), None),
        (Turn("Guten Morgen", subreddit="r/de"), "not_english"),
        (Turn("Bonjour", language="fr"), "not_english"),
        (Turn("Hello there", subreddit="cooking", language="en-GB"), None),
        (Turn("hi !"), "too_short"),
        (Turn("a" * 2049), "too_long"),
        (Turn("a" * 2048), None),
        (Turn("See HTTPS://example.org"), "url"),
        (Turn("¡Hola amigo!"), "non_ascii_start"),
        (Turn("Hello there", depth=8), "too_deep"),
        (Turn("Hello there", depth=7), None),
        (Turn("[removed]"), "deleted"),
    ],
)
def test_blenders_rules(turn, expected):
    assert reason(turn) == expected


@pytest.mark.parametrize("text", [PARLAI, CSV, JSONL, f"My notes\n\n{PARLAI}", f"My notes\n\n{CSV}"], ids=range(5))
@pytest.mark.parametrize(
    ("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n"), ("cp1252", "\r")]
)
def test_every_format_however_saved_gives_the_same_dialogue(tmp_path, text, encoding, newline):
    (tmp_path / "a.txt").write_text(text, encoding=encoding, newline=newline)
    read = read_dialogues([tmp_path / "a.txt"])
    assert read.sides == [
        Side("a.txt", (), ("Hello there.", "Lovely!")),
        Side("a.txt", ("I keep bees.", "I sing."), ("I like café, honey.",)),
    ]
    assert read.exchanges == [("Hello there.", "I like café, honey."), ("I like café, honey.", "Lovely!")]
    assert read.dropped == {"too_short": 1}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (PARLAI + "Stray words\n", "line 5: each line"),
        (PARLAI + "5 One turn and no answer\n", "line 5: expected"),
        (JSONL + '{"turns": "Hello"}', 'line 2: a dialogue needs "turns"'),
        (JSONL + '{"turns": [{"text": "Hello", "depth": "far"}]}', "line 2: a turn is text"),
        (JSONL + "{", "line 2: not valid JSON"),
        ("", "no dialogue in this file"),
    ],
)
def test_faults_are_named_with_their_line(tmp_path, text, message):
    (tmp_path / "a.txt").write_text(text, encoding="utf-8")
    with pytest.raises(UserError, match=rf"a\.txt.*{message}"):
        read_dialogues([tmp_path / "a.txt"])


def test_the_public_files_hold_100_personas_and_the_split_leaks_no_sentence(shared):
    personas = gather_personas(read_dialogues(dialogue_files([shared / "persona"])).sides)
    assert len(personas) == 100
    split = split_personas(personas, seed=0)
    seen = {normalised(text) for persona in split.training for side in persona.sides for text in side.persona}
    assert seen.isdisjoint(
        normalised(text) for persona in split.held_out for side in persona.sides for text in side.persona
    )
    assert (len(split.held_out), len(split.training) > 50) == (40, True)


@given(st.lists(st.tuples(st.integers(0, 9), st.integers(0, 3)), max_size=30), st.integers(0, 99))
def test_variants_are_gathered_and_never_split(variants, seed):
    def side(who, missing):
        return Side(
            "",
            tuple(f"I'm {who} and {n}." if missing % 2 else f"i am {who} and {n}" for n in range(4) if n != missing),
            ("Hello",),
        )

    personas = gather_personas([side(*variant) for variant in [*variants, *((who, 0) for who in range(10))]])
    assert len(personas) == 10
    own = Persona(("I am 3 and 1", "I am 3 and 2", "I am new."))
    split = split_personas(personas, seed, own)
    assert (len(split.every), split.tested) == (10, [own])
    assert all(
        a.normalised_sentences.isdisjoint(b.normalised_sentences)
        for a in split.training
        for b in [*split.held_out, own]
    )
