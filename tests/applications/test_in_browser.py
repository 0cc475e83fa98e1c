"""The applications' views and errors, in a real JupyterLab."""

from browser import chromium, jupyter, open_notebook, run_all
from playwright.sync_api import expect

CELLS = [
    "import numpy as np\nimport hmmviz as hv\nfrom hmmviz import applications as apps",
    "hv.show(apps.illustrative_converter().lattice('henna ji ga deru'), step=-1)",
    "hv.show(apps.Tagger(hv.examples.time_flies().model).tag('Time flies like an arrow'))",
    "said = apps.synthetic_words(2)\n"
    "late = hv.datasets.Recording(np.pad(said[0].samples, 16_000), 8000, 'late')\n"
    "hv.show(apps.Recogniser.train(said, 4).recognise(late), step=-1)",
    "hv.show(apps.segment('GGCA' * 5000 + 'AATC' * 5000), window=(1, 20), tables=True, step=-1)",
    "hv.show(apps.segment(''.join(np.random.default_rng(0).choice(list('ACGT'), 5000))), step=-1)",
]
expect.set_options(timeout=30_000)


def rename(player, old, new):
    player.get_by_role("button", name="States…").click()
    field = player.get_by_label(f"Rename {old}", exact=True)
    field.fill(new)
    field.press("Enter")


def test_what_the_applications_show_is_so(tmp_path):
    with chromium() as tabs, jupyter(tmp_path, env={"HMMVIZ_DATA": str(tmp_path)}) as server:
        page = tabs.new_page()
        open_notebook(page, server, CELLS)
        run_all(page)
        lattice, tagging, speech, genome, uniform = (page.locator(".hmmviz-player").nth(k) for k in range(5))

        rename(lattice, "字", "文字")
        expect(lattice.locator(".hv-picture")).to_contain_text("変な文字が出る")
        rename(tagging, "time", "fruit")
        expect(tagging.get_by_label("Sentence")).to_have_value("fruit flies like an arrow")
        expect(tagging.locator(".hv-picture")).not_to_contain_text("new word")

        expect(speech.locator(".hv-picture").get_by_text("2.2", exact=True)).to_be_visible()
        expect(speech.locator(".hv-picture").get_by_text("0.2", exact=True)).to_have_count(0)

        expect(genome).to_contain_text("0.99995")
        expect(genome.locator(".hv-picture").get_by_text(">99%").first).to_be_visible()
        expect(uniform.get_by_role("status")).to_contain_text("No regions are found")
        expect(uniform.locator(".hv-picture")).not_to_contain_text("rich")

        page.evaluate(
            """() => {
                const notebook = jupyterapp.shell.currentWidget.content;
                notebook.model.sharedModel.addCell({cell_type: "code", source: "hv.datasets.alice()"});
                notebook.activeCellIndex = notebook.widgets.length - 1;
                jupyterapp.commands.execute("notebook:run-cell");
            }"""
        )
        output = page.locator(".jp-OutputArea").last
        expect(output).to_contain_text("alice.txt is needed")
        expect(output).not_to_contain_text("Traceback")
        assert tabs.blocked == [] and tabs.errors == []
