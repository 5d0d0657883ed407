"""What the browser tests share."""

MARKUP = "<img src=x onerror=alert(1)></div></script><!--<script>alert(2)</script>"
PHONE = {"width": 360, "height": 700}


def open_page(page, tmp_path, html):
    (tmp_path / "page.html").write_text(html, "utf-8")
    page.goto((tmp_path / "page.html").as_uri())


def in_sight(locator):
    """Whether the start of the element is on the screen, and not scrolled out of its box."""
    return locator.first.evaluate(
        """(element) => {
          const { left, top, height } = element.getClientRects()[0];
          return element.contains(document.elementFromPoint(left + 3, top + Math.min(height / 2, 12)));
        }"""
    )


def fits_a_phone(page):
    """Nothing sticks out at the side, and every control is large enough for a finger."""
    page.set_viewport_size(PHONE)
    small = page.evaluate(
        """() => [...document.querySelectorAll("button, input, select, textarea, summary")]
          .filter((e) => e.checkVisibility() && Math.min(e.offsetWidth, e.offsetHeight) < 44)
          .map((e) => e.outerHTML)"""
    )
    assert not small
    return page.evaluate("() => document.documentElement.scrollWidth") <= PHONE["width"]
