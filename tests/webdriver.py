"""Chromium, Firefox and WebKit behind one small interface, through WebDriver.

Playwright drives only its own builds of Firefox and WebKit; these are the system's. `Page` has the methods of
Playwright's page that browser.py calls, so `open_notebook` and `run_all` serve both.
"""

import os
import shutil
import subprocess
from contextlib import contextmanager

from browser import FLAGS, PATIENCE
from selenium import webdriver
from selenium.common import StaleElementReferenceException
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

    def find(self, xpath):
        """The first element that is on show at this path."""
        return self.until(
            lambda: next(
                (each for each in self.driver.find_elements("xpath", xpath) if each.is_displayed()), None
            ),
            xpath,
        )
