"""Chromium, Firefox and WebKit behind one small interface, through WebDriver.

Playwright drives only its own builds of Firefox and WebKit; these are the system's. `Page` has the methods of
Playwright's page that browser.py calls, so `open_notebook` and `run_all` serve both.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager, suppress

from browser import FLAGS, PATIENCE
from selenium import webdriver
from selenium.common import StaleElementReferenceException, TimeoutException
from selenium.webdriver.support.wait import WebDriverWait


def program(*names):
    found = next(filter(None, map(shutil.which, names)), None)
    assert found, f"{names[0]} is not on PATH; docs/install.md lists what these tests need."
    return found


def chromium(env):
    options = webdriver.ChromeOptions()
    options.binary_location = program("chromium")
    for flag in FLAGS + ["--no-sandbox"] * (os.geteuid() == 0):
        options.add_argument(flag)
    options.add_argument("--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1")
    return webdriver.Chrome(options, webdriver.ChromeService(program("chromedriver"), env=env))


def firefox(env):
    options = webdriver.FirefoxOptions()
    options.binary_location = program("firefox-esr", "firefox")
    options.set_preference("network.dns.disabled", True)
    return webdriver.Firefox(options, webdriver.FirefoxService(program("geckodriver"), env=env))


def webkit(env):
    return webdriver.WebKitGTK(service=webdriver.WebKitGTKService(program("WebKitWebDriver"), env=env))


ENGINES = {"chromium": chromium, "firefox": firefox, "webkit": webkit}


@contextmanager
def screen():
    """A virtual screen, since WebKit has no headless mode. Gives its name, for DISPLAY."""
    command = [program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-screen", "0", "1600x1000x24"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as server:
        try:
            yield f":{server.stdout.readline().strip()}"
        finally:
            server.terminate()


@contextmanager
def launch(engine, home):
    """A page in one of `ENGINES`, which keeps its settings and downloads in the folder `home`."""
    with screen() as display:
        env = os.environ | {"DISPLAY": display, "HOME": str(home), "GDK_BACKEND": "x11", "NO_AT_BRIDGE": "1"}
        with ENGINES[engine](env) as driver:
            driver.set_script_timeout(PATIENCE)
            driver.set_window_rect(0, 0, 1400, 900)
            yield Page(driver)


class Page:
    def __init__(self, driver):
        self.driver = driver

    def goto(self, url, timeout=None):
        self.driver.get(url)

    def evaluate(self, function, *arguments):
        return self.driver.execute_script(f"return ({function})(...arguments)", *arguments)

    def wait_for_function(self, function, timeout=None, polling=None):
        self.until(lambda: self.evaluate(function), function, PATIENCE)

    def until(self, condition, what="", seconds=30):
        """Wait for `condition` to give something true, and return that."""
        wait = WebDriverWait(self.driver, seconds, 0.05, [StaleElementReferenceException])
        return wait.until(lambda _: condition(), what)

    def find(self, selector, text=""):
        """The first element on show that matches a CSS selector and whose text holds `text`."""
        search = """(selector, text) => [...document.querySelectorAll(selector)].find(
            each => each.checkVisibility() && each.textContent.includes(text))"""
        return self.until(lambda: self.evaluate(search, selector, text), f"No {selector} with {text!r}")

    def expect(self, function, wanted):
        """Wait for a script's function to give `wanted`."""
        with suppress(TimeoutException):
            self.until(lambda: self.evaluate(function) == wanted)
        assert self.evaluate(function) == wanted

    def hand(self):
        """Keys and mouse movements, to chain and then `perform`."""
        return webdriver.ActionChains(self.driver, duration=0)

    def type(self, *keys):
        self.hand().send_keys(*keys).perform()

    def click(self, element):
        """Click where the element is drawn, so that whatever covers it gets the click."""
        self.hand().click(element).perform()

    # The rest act on the page's first player.

    def press(self, name):
        search = """name => [...document.querySelectorAll(".hmmviz-player button:enabled")].find(
            each => each.checkVisibility() && (each.ariaLabel ?? each.textContent).startsWith(name))"""
        self.click(self.until(lambda: self.evaluate(search, name), f"No button {name!r}"))

    def at(self, step):
        self.expect("() => document.querySelector('.hmmviz-player')?.dataset.step", str(step))

    def says(self, text):
        self.find(".hmmviz-player [role=status]", text)
