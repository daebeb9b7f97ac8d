import pytest

from pipeline import Project, UserError
from stores.records import Category

LIST = [
    Category("Home\\Pets, small", ("dog food", "cat litter"), code="7", description="Animals at home"),
    Category("=Money", ("tax",), code="8"),
    Category("Travel", code="9"),
]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".xlsx", ".jsonl", ".parquet", ".txt"])
def test_an_exported_list_is_read_back(tmp_path, suffix):
    first, second = (Project.init(tmp_path / name, encoder="none") for name in ("first", "second"))
    first.categories.add_all(LIST)
    notes = first.categories.export(path := tmp_path / f"list{suffix}")
    second.categories.add_file(path)
    if suffix == ".txt":
        assert notes and second.categories.all() == [Category(each.name) for each in LIST]
    else:
        assert second.categories.all() == LIST
    assert second.categories.add_file(path)[-1] == "Added categories: 0. In the list already: 3."
    assert [each.name for each in Project.init(tmp_path / "third", path).categories.all()] == [c.name for c in LIST]
    with pytest.raises(UserError, match="would replace"):
        second.categories.export(path)


def test_a_bad_file_adds_nothing(tiny, tmp_path):
    (path := tmp_path / "more.txt").write_text("Fine\n" + "x" * 5000)
    with pytest.raises(UserError, match="more.txt"):
        tiny.categories.add_file(path)
    assert len(tiny.categories.all()) == 5
