import pytest
from hypothesis import given
from hypothesis import strategies as st

from data.readers.documents.blocks import GAP, Document
from data.readers.documents.markdown import markdown_blocks
from data.readers.documents.prose import document_sentences

POET = "Ada Marsh was an English poet."
DUE = "Claims are due in 30 days."


@pytest.mark.parametrize(
    "above",
    [
        "%%\n\nAda Marsh was born in 1867.\n\n%%",
        "%% She was born in 1867. %%",
        "<!--\n\nShe was born in 1867.\n\n-->",
        "{% comment %}\n\nShe was born in 1867.\n\n{% endcomment %}",
        "{{< comment >}}She was born in 1867.{{< /comment >}}",
        "{/* She was born\n\nin 1867. */}",
        "import Portrait from \"@site/src/Portrait\";\nimport {\n  Tabs,\n} from '@theme/Tabs';",
        "export const note = {\n  text: 'She was born in 1867.'\n};",
        '> [!note] Stub\n\n!!! warning "Unchecked"\n\n:::tip\nRead the odes first.\n:::',
        "> [!warning]- Draft\n> No one has checked this page.",
        '{% alert "Old" %}\n  This page has moved.\n{% endalert %}',
        '{% include "steps.html"\nsteps: all.steps %}',
        '{{< figure src="ada.png" title="She sat for this in 1890." >}}',
        "{% highlight sh %}\necho This is not prose.\n{% endhighlight %}",
        "```mermaid\n%% a comment that is never closed\n```",
        "    This is indented code.",
        "$$\nx is a number.\n$$",
        "#poets #people/english\nborn:: in the year 1867 at Leeds",
        "* This line is replaced by the contents\n{:toc}",
        "- [Her early life in the north](#life)\n- [Her work as a poet](#work)",
        "![[portrait.png]]\n\n![She sat for this in 1890.](a.png)",
        '<Portrait of="Ada" style={{width: 3}} />',
        "[^1]: Her brother said so in 1901.\n    He was wrong.",
    ],
)
def test_what_is_no_prose_is_left_out(read, above):
    assert read("ada.md", f"# Ada Marsh\n\n{above}\n\n{POET}") == [POET]


@pytest.mark.parametrize(
    "wrapped",
    [
        "> [!warning] Mind the date\n> {}",
        '!!! note "Mind the date"\n\n    {}',
        "??? note\n    {}",
        '=== "Staff"\n\n    {}',
        ":::tip[Mind the date]\n{}\n:::",
        "/// note | Mind the date\n{}\n///",
        "{{% alert %}}\n  {}\n{{% endalert %}}",
        '{{{{% notice "info" %}}}}\n{}\n{{{{% /notice %}}}}',
        "{{% if site.staff %}}{}{{% else %}}They are never due.{{% endif %}}",
        '<Tabs>\n<TabItem value="a">\n{}\n</TabItem>\n</Tabs>',
        "<details>\n<summary>Mind the date</summary>\n\n{}\n\n</details>",
        "{}\n{{: .warning}}",
        "{} ^due-date",
        "- [x] {}",
        "**Late Claims.** {}",
    ],
)
def test_a_wrapper_goes_and_its_text_stays(read, wrapped):
    assert read("a.md", f"{POET}\n\n{wrapped.format(DUE)}\n") == [POET, DUE]


@pytest.mark.parametrize(
    ("written", "expected"),
    [
        ("Claims are ==due==[^1] in 30 ~~or 60~~ days.^[Or so.] :tada:", [DUE]),
        (f"Ask in {{% channel 'pay' %}} for a form. {DUE}", [DUE]),
        (f"{{{{ site.name }}}} pays for trains. {DUE}", [DUE]),
        (f"Write to <your manager> about it. {DUE}", [DUE]),
        (f"The rate is $r^2$ for each mile. {DUE}", [DUE]),
        ('Claims are due (see {{< ref "a" >}}) in 30 days.', [DUE]),
        (f"Type %% for a per cent sign.\n\n{DUE}", ["Type %% for a per cent sign.", DUE]),
        ("Meals cost $5 to $20, or 10%% of `%%pay`.", ["Meals cost $5 to $20, or 10%% of %%pay."]),
        ("Fill it in. Then run this:\n\n```\nsend\n```", ["Fill it in."]),
        (
            "You may not:\n\n- Post spam. It is removed.\n- sell accounts;",
            ["You may not: Post spam.", "It is removed.", "You may not: sell accounts."],
        ),
        ("#### You need no form if:\n- You are staff.", ["You need no form if: You are staff."]),
        (f"\x1b[32m{DUE}\x1b[0m\n\n{POET}\0", [DUE, POET]),
        ("Do none of the following.\n\n1. Post spam.", ["Do none of the following: Post spam."]),
        (
            "Staff get:\n\n- leave for:\n  - illness\n- a desk to work at",
            ["Staff get: leave for: illness.", "Staff get: a desk to work at."],
        ),
        ("You qualify if:\n\n- you are staff; and\n- you ask.", ["You qualify if: you are staff; and you ask."]),
        (
            "Partners shall not:\n\n(a) use the logo;\n\n(b) alter it.",
            ["Partners shall not: use the logo.", "Partners shall not: alter it."],
        ),
        ("Rules apply.\n\n- Desks are shared.\n- Mugs", ["Rules apply.", "Desks are shared."]),
        (
            "|Grade|Days|Note|\n|-|-|-|\n|Junior|20||\n|Senior|25|It is paid. Ask first.|",
            ["Grade: Junior; Days: 20.", "Grade: Senior; Days: 25; Note: It is paid.", "Ask first."],
        ),
    ],
)
def test_sentences_stand_alone(read, written, expected):
    assert read("a.md", written) == expected


def test_mdx_has_expressions_and_no_indented_code(read):
    assert read("a.mdx", f"<Card>\n\n    {DUE} The limit is {{props.limit}} days.\n\n</Card>") == [DUE]


def test_headings_and_paragraphs(folder):
    text = "---\ntitle: 'Leave: a guide'\n---\nIt is paid.\n\n"
    text += "# Sick leave {#sick}\n\nAsk first. You need:\n- a note\n- a form\n\nIt ends."
    corpus = folder({"hr/leave.md": text})
    (article,) = corpus
    assert (article.title, article.encyclopedic) == ("Leave: a guide", False)
    assert [s.heading for s in article.sentences] == ["", *["Sick leave"] * 4]
    first, asking, note, form, last = (s.paragraph for s in article.sentences)
    assert first < asking == note == form < last
    assert corpus.where(article.id, 2) == 'hr/leave.md, under "Sick leave"'


@pytest.mark.parametrize(
    "front_matter",
    ["---\nTitle: Pay: a guide\n---", '+++\ntitle = "Pay: a guide"\n+++', '{\n  "title": "Pay: a guide"\n}'],
)
def test_front_matter(folder, front_matter):
    assert [(a.title, a.text) for a in folder({"a.md": f"{front_matter}\n{DUE}"})] == [("Pay: a guide", DUE)]


def test_documents_with_one_title_are_all_kept(folder):
    corpus = folder(
        {f"{name}.md": f"# Overview\nIt is {name}.\n# overview\nIt is more." for name in "ab"} | {"tom/index.md": POET}
    )
    assert [(article.title, article.source) for article in corpus][::2] == [
        ("Overview", "a.md"),
        ("Overview", "b.md"),
        ("tom", "tom/index.md"),
    ]
    assert len({article.id.lower() for article in corpus}) == 5
    assert all(corpus.find(article.id) == article for article in corpus)


@pytest.mark.parametrize(
    ("link", "source"),
    [
        ("[[museum|it]]", "b/museum.md"),
        ("[[./museum|it]]", "b/museum.md"),
        ("[[a/Museum#Hours|it]]", "a/museum.md"),
        ("[[Leeds Museum]]", "a/museum.md"),
        ("[[The Old Hall]]", "a/museum.md"),
        ("[it](../a/museum.md#hours)", "a/museum.md"),
        ("[it](../museum/)", "b/museum.md"),
        ("[it](/docs/a/museum/)", "a/museum.md"),
        ("[it](/old/hall/)", "a/museum.md"),
        ("[it](/guides/tours)", "02-guides/tours/index.md"),
        ("[it]({% link a/museum.md %})", "a/museum.md"),
        ("[it]({{ site.baseurl }}/a/museum.html)", "a/museum.md"),
        ('[it]({{< relref "tours" >}})', "02-guides/tours/index.md"),
        ("[it](./tours.md)", None),
        ("[it](/c/museum)", None),
    ],
)
def test_links_lead_to_the_nearest_note(folder, link, source):
    corpus = folder(
        {
            "a/museum.md": "---\naliases: [The Old Hall]\npermalink: /old/hall/\n---\n# Leeds Museum\nIt is old.",
            "b/museum.md": "# York Museum\nIt is new.",
            "b/york.md": f"The city has {link} too.",
            "02-guides/tours/index.md": "Tours are free.",
        }
    )
    (found,) = map(corpus.follow, corpus["york"].sentences[0].links)
    assert (found and found.source) == source


PARTS = "{% %} {{ }} %% <!-- --> ::: !!! [[ ]] ]( ) | - # > ``` <A> </A> <b> : . (a) It is due".split()


@given(st.lists(st.sampled_from([*PARTS, " ", "\n", "\n\n", "    "]), max_size=40), st.booleans())
def test_any_text_gives_numbered_sentences_without_markup(parts, mdx):
    sentences = list(document_sentences(Document("A", markdown_blocks(" ".join(parts), mdx))))
    assert [sentence.line for sentence in sentences] == list(range(len(sentences)))
    assert not any(mark in s.text for s in sentences for mark in (GAP, "{{", "[[", "<b>", "\n"))
