"""People label, change, clear, save and move between browsers, and their files are renamed and handed in, in any order.

After each hand-in the votes must be what each person last meant in the files so far, or the command must ask a
question. The organiser answers it truthfully, and then they must be. Set HISTORIES to try more than CI does.
"""

import os
import random
import re
from collections import Counter
from dataclasses import dataclass
from itertools import count
from pathlib import Path

import pytest

from annotation.results import read_results
from data.errors import UserError
from data.runs import Run
from tests.annotation.desk import BIRTH, LIFE, A, B, L, N, R, S
from tests.support import ROOT

SEEDS = range(int(os.environ.get("HISTORIES", 8)))
CLAIMS = [A, B]
NOTHING = (None, (), "")
ANSWERS = [(S, (tuple(BIRTH),)), (S, (tuple(LIFE),)), (R, (tuple(BIRTH),)), (N, ()), (L, ())]


@dataclass(eq=False)
class File:
    person: str
    content: bytes
    words: dict  # by claim, when the person last spoke of it, and what they meant
    saved: int
    signed: bool = True


class AtASheet:
    def __init__(self, name, desk, draw, clock):
        self.name, self.desk, self.draw, self.clock = name, desk, draw, clock
        self.words, self.signs = dict.fromkeys(CLAIMS, (0, NOTHING)), draw.random() < 0.6

    def act(self):
        answer = (*self.draw.choice(ANSWERS), self.draw.choice(["", "", "hm"]))
        self.words[self.draw.choice(CLAIMS)] = next(self.clock), self.draw.choice([answer, answer, NOTHING])

    def save(self):
        signed = self.signs or not any(answer[0] for _, answer in self.words.values())
        cells = [(c, g or "", "; ".join(f"{p}:{n}" for p, n in e), note) for c, (_, (g, e, note)) in self.words.items()]
        content = self.desk.sheet("scratch.csv", self.name if signed else "", *cells).read_bytes()
        return File(self.name, content, dict(self.words), next(self.clock), signed)


class AtThePage:
    """The page's own answers.js, with the storage of two browsers."""

    def __init__(self, spellings, page, draw, clock):
        self.name, self.spellings, self.page, self.draw, self.clock = spellings[0], spellings, page, draw, clock
        self.browsers, self.at, self.files = [dict.fromkeys(CLAIMS, (0, NOTHING)) for _ in range(2)], 0, []

    def call(self, method, *arguments):
        name = self.draw.choice(self.spellings)
        return self.page.evaluate("call", [self.at, name, next(self.clock), method, list(arguments)])

    def save(self):
        self.files.append(File(self.name, self.call("save").encode(), dict(self.browsers[self.at]), next(self.clock)))
        return self.files[-1]

    def open(self, file):
        if file.content:
            self.call("merge", file.content.decode())
        self.browsers[self.at] = {c: max(self.browsers[self.at][c], file.words[c], key=lambda w: w[0]) for c in CLAIMS}

    def move(self):
        file = self.save()
        self.at = 1 - self.at
        self.open(file)

    def act(self):
        claim, action = self.draw.choice(CLAIMS), self.draw.choice(["label"] * 3 + ["clear", "move", "switch", "open"])
        if action == "move":
            self.move()
        elif action == "switch":  # to the other browser, as it was left
            self.at = 1 - self.at
        elif action == "open" and self.files:
            self.open(self.draw.choice(self.files))
        elif action == "clear":
            if self.browsers[1 - self.at][claim] != (0, NOTHING):
                self.move()  # a label is cleared only by a browser that has seen it
            self.say(claim, NOTHING)
        else:
            shown, other = self.browsers[self.at][claim][1], (*self.draw.choice(ANSWERS), self.draw.choice(["", "hm"]))
            self.say(claim, shown if shown != NOTHING and self.draw.random() < 0.3 else other)

    def say(self, claim, answer):
        if answer != NOTHING or self.browsers[self.at][claim][1] != NOTHING:
            label, evidence, note = answer
            self.call("decide", CLAIMS.index(claim), {"label": label, "evidence": evidence})
            self.call("change", CLAIMS.index(claim), {"note": note})
            self.browsers[self.at][claim] = next(self.clock), answer


class Organiser:
    def __init__(self, desk, draw, clock):
        self.desk, self.draw, self.clock = desk, draw, clock
        self.handed_in, self.by_content, self.questions = [], {}, 0

    def download(self, file):
        """A download's date is the present, with the two exceptions that docs/labelling.md lists as taken on trust."""
        name = self.draw.choice(["Sheet1.csv", f"ann and bob ({next(self.clock)}).csv", f"{next(self.clock)}/labels"])
        path = self.desk.put(f"inbox/{file.person}/{name}", file.content)
        newer = [other for other in self.handed_in if other.person == file.person and other.saved > file.saved]
        trusted = newer and not file.content.startswith(b"{") and (name == "Sheet1.csv" or file not in self.handed_in)
        os.utime(path, (file.saved if trusted else next(self.clock),) * 2)
        return path

    def hand_in(self, files):
        paths = {self.download(file): file for file in sorted(files, key=lambda file: file.saved)}
        self.handed_in += paths.values()
        labels, latest = self.draw.sample(list(paths), len(paths)), []
        for _ in range(4):
            try:
                self.desk.collect(*labels, latest=latest)
                return self.check()
            except UserError as error:
                self.questions += 1
                labels += [f"{self.owner(path)}={path}" for path in re.findall(r'"NAME=(.*?)"', str(error))]
                if "Whose is" not in str(error):
                    people = re.findall(r"Which is (\w+)'s latest word", str(error))
                    assert people, error
                    latest += [f"{person}={self.latest_of(person)}" for person in dict.fromkeys(people)]
        raise AssertionError("The answers were not enough.")

    def owner(self, path):
        receipt = Path(path).with_name(".receipt.json")
        return re.search(r"inbox/(\w+)/", receipt.read_text() if receipt.exists() else path)[1]

    def latest_of(self, person):
        file = max((file for file in self.handed_in if file.person == person), key=lambda file: file.saved)
        path = self.desk.put(f"inbox/{person}/{next(self.clock)}.csv", file.content)
        os.utime(path, (next(self.clock),) * 2)
        return path

    def check(self):
        results = read_results(Run(self.desk.run))
        for claim in CLAIMS:
            meant = {}
            for file in sorted(self.handed_in, key=lambda file: file.words[claim][0]):
                meant[file.person] = file.words[claim][1]
            votes = results.votes.get(claim, []) if results else []
            counted = Counter((vote.joint, vote.label, sum(vote.evidence, ()), vote.note) for vote in votes)
            assert counted == Counter(("+" in name, *answer) for name, answer in meant.items() if answer[0])


def play(desk, seed, people_at):
    draw, clock = random.Random(seed), count(1_700_000_000)
    people, organiser, files = people_at(draw, clock), Organiser(desk, draw, clock), []
    for _ in range(60):
        person, step = draw.choice(people), draw.random()
        if step < 0.6:
            person.act()
        elif step < 0.85:
            files += [file for file in [person.save()] if file.content]
        elif files:
            organiser.hand_in(draw.sample(files, min(len(files), draw.choice([1, 1, 3]))))
    organiser.hand_in([file for file in files if file not in organiser.handed_in] or files[:1])
    return organiser.questions


@pytest.mark.parametrize("seed", SEEDS[: len(SEEDS) // 2])
def test_histories_in_spreadsheets(desk, seed):
    play(desk, seed, lambda draw, clock: [AtASheet(name, desk, draw, clock) for name in ("cy", "di")])


@pytest.fixture(scope="module")
def scripted(browser):
    page = browser.new_page()
    page.add_script_tag(path=ROOT / "annotation" / "tools" / "templates" / "answers.js")
    page.evaluate(
        """ids => {
            window.call = ([browser, name, second, method, parts]) => {
                const kept = window.kept[browser];
                const storage = { getItem: (k) => kept.get(k) ?? null, setItem: (k, v) => kept.set(k, v) };
                const batch = { id: "batch", claims: ids.map((id) => ({ id })) };
                return new Answers(batch, name, new Store(() => storage), () => second * 1000)[method](...parts);
            };
        }""",
        CLAIMS,
    )
    yield page
    page.close()


@pytest.mark.parametrize("seed", SEEDS)
def test_histories_at_the_page_never_need_a_question(desk, scripted, seed):
    scripted.evaluate("() => { window.kept = [new Map(), new Map()]; }")
    names = [["ann", "Ann", "ANN."], ["ann + bob", "Bob + Ann"]]
    assert (
        play(desk, seed, lambda draw, clock: [AtThePage(spellings, scripted, draw, clock) for spellings in names]) == 0
    )
