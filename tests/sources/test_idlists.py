import json

import pandas as pd
import pytest

from nevkit.core.errors import BenchError
from nevkit.sources.idlists import read_ids

IDS = ["hotel/a=1,b=2", "007", "é"]
SAVED = {
    "plain": "\n".join(IDS).encode(),
    "notepad": "\r\n".join(IDS).encode("utf-8-sig"),
    "powershell": "\r\n".join(IDS).encode("utf-16"),
    "untidy": ("# chosen\n\n " + " \n\n".join(IDS)).encode(),
    "json": json.dumps(IDS).encode(),
    "series": pd.Series(IDS).to_csv().encode(),
    "series alone": pd.Series(IDS).to_csv(index=False).encode(),
    "column": pd.DataFrame({"id": IDS}).to_csv(index=False).encode(),
    "no header": pd.DataFrame({"id": IDS}).to_csv(index=False, header=False).encode(),
    "frame": pd.DataFrame({"n": [1, 2, 3], "id": IDS}).to_csv(sep=";").encode(),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_list_as_people_save_it(how):
    assert read_ids(SAVED[how], "ids") == IDS


@pytest.mark.parametrize(
    ("data", "message"),
    [(b"\n\n", "no id"), (b"a\nb\na", "line 3.*already at line 1"), (b"a\n\xe9", "line 2.*UTF-8")],
)
def test_a_bad_list(data, message):
    with pytest.raises(BenchError, match=message):
        read_ids(data, "ids")


def test_a_list_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr("nevkit.sources.idlists.MAX_IDS", 2)
    assert read_ids(b"a\nb\n", "ids") == ["a", "b"]
    with pytest.raises(BenchError, match="limit of 2 lines"):
        read_ids(b"a\nb\nc\n", "ids")
