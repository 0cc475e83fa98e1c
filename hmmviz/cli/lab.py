"""Open your own working copy of the lessons in JupyterLab."""

import os
import secrets
from argparse import ArgumentParser, Namespace
from importlib.util import find_spec
from pathlib import Path
from urllib.parse import quote


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument(
        "folder", nargs="?", type=Path, default="my-lessons", metavar="FOLDER", help="default: my-lessons"
    )
    parser.add_argument("--notebook", action="store_true", help="use Notebook 7 in place of JupyterLab")
    parser.add_argument("--no-browser", action="store_true", help="only print the address to open")
    parser.add_argument("--port", type=int, help="default: the first free port from 8888")
    parser.add_argument("--copy-only", action="store_true", help="update the working copy and stop")


def run(arguments: Namespace) -> None:
    from hmmviz.cli.working_copy import update_working_copy
    from hmmviz.export import notebooks

    if arguments.notebook and not find_spec("notebook"):
        raise ValueError("Notebook 7 is not installed. Run `%pip install notebook` in any lesson to add it.")
    if not 0 <= (arguments.port or 0) <= 65535:
        raise ValueError(f"A port is a number from 0 to 65535, not {arguments.port}.")
    folder = arguments.folder.expanduser().resolve()
    first = notebooks.lessons()[0].name
    news = update_working_copy(notebooks.course_folder(), folder)
    print(*news, f"Your lessons are in {folder}", sep="\n", flush=True)
    if not arguments.copy_only:
        serve(folder, first, arguments)


def serve(folder: Path, first: str, arguments: Namespace) -> None:
    """Run Jupyter in this process. These options outrank the user's Jupyter configuration."""
    os.environ["JUPYTER_PREFER_ENV_PATH"] = "1"  # "python3" is then the kernel that has hmmviz
    if arguments.notebook:
        from notebook.app import JupyterNotebookApp as App
    else:
        from jupyterlab.labapp import LabApp as App

    view = "notebooks" if arguments.notebook else "lab/tree"
    options = [
        "--ServerApp.ip=127.0.0.1",
        f"--IdentityProvider.token={os.environ.get('JUPYTER_TOKEN') or secrets.token_hex(24)}",
        f"--ServerApp.root_dir={folder}",
        "--ServerApp.allow_root=True",  # in a container, root is often the only user
        "--ServerApp.kernel_websocket_connection_class=hmmviz.cli.connection.PromptConnection",
        "--ContentsManager.pre_save_hook=hmmviz.export.notebooks.before_save",
        f"--{App.__name__}.default_url=/{view}/{quote(first)}",
    ]
    if arguments.no_browser:
        options.append("--no-browser")
    if arguments.port is not None:
        options.append(f"--port={arguments.port}")
    server = App.initialize_server(argv=options)
    server.identity_provider.token_generated = True  # Jupyter prints only a token that it takes for its own
    server.start()
