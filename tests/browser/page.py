"""A report in the browser, and what a reader can do with it."""

from urllib.parse import parse_qsl, urlparse
from xml.etree import ElementTree

from harness import icasweep
from selenium.webdriver.common.by import By
from selenium.webdriver.support.ui import WebDriverWait


class Page:
    def __init__(self, browser, folder):
        self.browser, self.folder, self.opened = browser, folder, 0

    def open(self, file, *options, address="", width=1280):
        self.opened += 1
        html = self.folder / f"report{self.opened}.html"
        icasweep("report", file, "-o", html, *options)
        self.size = html.stat().st_size
        self.resize(width)
        self.browser.get(f"{html.as_uri()}#{address}")

    def resize(self, width):
        metrics = {"width": width, "height": 800, "deviceScaleFactor": 1, "mobile": False}
        self.browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", metrics)

    def run(self, script, *arguments):
        return self.browser.execute_script(script, *arguments)

    def wait(self, condition):
        return WebDriverWait(self.browser, 30, poll_frequency=0.03).until(lambda _: condition())

    def wait_for_frame(self):
        self.browser.execute_async_script("requestAnimationFrame(() => requestAnimationFrame(arguments[0]))")

    def find(self, selector):
        return self.browser.find_element(By.CSS_SELECTOR, selector)

    def each(self, selector, expression):
        """The value of a JavaScript expression of `e`, for each element."""
        return self.run(f"return [...document.querySelectorAll(arguments[0])].map((e) => {expression})", selector)

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def rows(self, selector):
        """The rows of the tables in there, by their first cells."""
        rows = self.each(f"{selector} tr", "[...e.cells].map((cell) => cell.textContent)")
        return {row[0]: row[1:] for row in rows}

    def options(self, choice):
        return self.texts(f"#choice-{choice} option")

    def choose(self, choice, label):
        script = "arguments[0].value = arguments[1]; arguments[0].dispatchEvent(new Event('change'))"
        assert label in self.options(choice)
        self.run(script, self.find(f"#choice-{choice}"), label)

    def click(self, selector, index=0):
        element = self.browser.find_elements(By.CSS_SELECTOR, selector)[index]
        self.run("arguments[0].scrollIntoView({block: 'center'})", element)
        element.click()

    def address(self):
        return dict(parse_qsl(urlparse(self.browser.current_url).fragment))

    def saved_text(self, figure):
        """What can be read in the file that a figure's Save SVG button gives."""
        self.browser.execute_cdp_cmd(
            "Browser.setDownloadBehavior", {"behavior": "allow", "downloadPath": str(self.folder)}
        )
        self.click(f"#figure-{figure} + figcaption button")
        path = self.folder / f"{figure}.svg"
        self.wait(lambda: path.exists() and path.read_text().endswith("</svg>"))
        texts = ElementTree.parse(path).getroot().iter("{http://www.w3.org/2000/svg}text")
        return " ".join(piece for text in texts for piece in text.itertext())
