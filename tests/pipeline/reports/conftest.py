import pytest


@pytest.fixture
def opened(browser):
    """Open a page in the browser. Its script must not fail."""
    context, errors = browser.new_context(), []

    def open_page(path):
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(error))
        page.goto(path.as_uri())
        return page

    yield open_page
    context.close()
    assert errors == []


@pytest.fixture
def too_wide():
    """Of a phone's, a tablet's and a laptop's width, those at which a page scrolls sideways with all of it unfolded."""

    def widths(page):
        page.evaluate("document.querySelectorAll('details').forEach((details) => { details.open = true; })")
        page.add_style_tag(content="* { content-visibility: visible !important; }")
        found = []
        for width in (390, 820, 1366):
            page.set_viewport_size({"width": width, "height": 700})
            if page.evaluate("document.documentElement.scrollWidth") > width:
                found.append(width)
        return found

    return widths
