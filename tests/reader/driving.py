"""What the reader's tests do to a page, and ask of it."""

from urllib.parse import parse_qsl, urlencode

from playwright.sync_api import expect

from tests.processes import eventually

RANGE_OF = """(pane, words) => {
  const [nodes, range] = [document.createTreeWalker(pane, NodeFilter.SHOW_TEXT), new Range()];
  const start = pane.textContent.indexOf(words), end = start + words.length;
  if (start < 0) return null;
  for (let seen = 0; seen < end && nodes.nextNode(); seen += nodes.currentNode.length) {
    const node = nodes.currentNode;
    if (seen <= start && start < seen + node.length) range.setStart(node, start - seen);
    if (end <= seen + node.length) range.setEnd(node, end - seen);
  }
  return range;
}"""


def visit(page, view, **values):
    page.goto(f"/#/{view}?{urlencode(values, doseq=True)}")
    if view in ("text", "layers"):
        expect(page.locator(f".text[aria-label='{values['work']}'] [data-dressed]").first).to_be_attached()


def state(page):
    return dict(parse_qsl(page.evaluate("location.hash").partition("?")[2]))


def soon(condition):
    return eventually(condition, 30)


def box_of(pane, words):
    return pane.evaluate(f"(...given) => ({RANGE_OF})(...given)?.getClientRects()[0].toJSON()", words)


def is_in_view(pane, words):
    box, view = box_of(pane, words), pane.bounding_box()
    return box and view["y"] <= box["y"] <= view["y"] + view["height"]


def click_on(page, words):
    box = box_of(page.locator(".text").first, words)
    page.mouse.click(box["x"] + 4, box["y"] + box["height"] / 2)


def select(page, words):
    page.locator(".text").evaluate(
        f"(...given) => (getSelection().empty(), getSelection().addRange(({RANGE_OF})(...given)))", words
    )


def lit(page, name="chosen"):
    return page.evaluate("name => [...(CSS.highlights.get(name) ?? [])].join('')", name)


def drop(page, files):
    transfer = page.evaluate_handle(
        """files => {
          const transfer = new DataTransfer();
          for (const [name, text] of Object.entries(files)) transfer.items.add(new File([text], name));
          return transfer;
        }""",
        files,
    )
    page.locator(".dropzone").dispatch_event("drop", {"dataTransfer": transfer})
