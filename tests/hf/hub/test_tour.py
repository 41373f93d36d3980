"""The notebook, run in a real kernel."""

from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

TOUR = Path(__file__).parents[3] / "examples" / "tour.ipynb"
AGREES = "assert figures == result and figures['n_unanswered'] == figures['n_invalid'] == 0"


@pytest.mark.slow
def test_the_tour_runs_and_shows_what_it_promises(tmp_path, tmp_path_factory, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path_factory.mktemp("ipython")))
    notebook = nbformat.read(TOUR, as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "stored outputs go stale"
    notebook.cells.append(nbformat.v4.new_code_cell(AGREES))
    NotebookClient(
        notebook, timeout=300, startup_timeout=300, resources={"metadata": {"path": tmp_path}}
    ).execute()

    shown = {
        cell.id: output.data.get("text/html")
        for cell in notebook.cells
        for output in cell.get("outputs", ())
        if output.output_type == "execute_result"
    }
    for cell, words in {
        "show": "Elements",
        "score": "demo data",
        "calibrate": "Temperature",
        "compare": "lexical",
        "mistakes": "confidence",
        "worst": "Not fully right",
        "report": "<iframe",
    }.items():
        assert words in shown[cell], cell
    assert not list(tmp_path.iterdir())
