import json

import pytest


def test_the_main_loop_from_the_command_line(cli, tmp_path):
    (tmp_path / "categories.txt").write_text("Food\nTravel\n")
    (tmp_path / "gold.tsv").write_text("pasta sauce\tFood\nflights to oslo\tTravel\n")
    (tmp_path / "pipeline.py").write_text("raise SystemExit('the user has a module of this name')")

    def run(*arguments, **options):
        return cli(*arguments, cwd=tmp_path, **options).stdout

    run("init", "job", "--categories", "categories.txt", "--max-labels", 1, "--encoder", "none")
    run("import", "job", "--queries", "-", "--gold", "gold.tsv", input="cheap  flights\npasta recipes\nCheap flights\n")
    assert sorted(run("select", "job", "--count", 5).splitlines()) == ["cheap flights", "pasta recipes"]
    run("import", "job", "--labels", "-", input="cheap flights\tTravel\npasta recipes\tFood\n")
    assert json.loads(run("evaluate", "job", "--json"))["f1"] == 1
    assert (
        run("predict", "job", "--input", "-", input="late flights\n\npasta\n")
        == "late flights\tTravel\n\npasta\tFood\n"
    )
    assert run("run", "job").strip().endswith("report.html")
    status = json.loads(run("status", "job", "--json"))
    assert (status["queries"], status["labeled"], status["stale"]) == (2, 2, [])


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["status", "nowhere"], "protolabel init"),
        (["select", "tiny"], "--count"),
        (["import", "tiny"], "--queries"),
        (["import", "tiny", "--queries", "missing.txt"], "missing.txt"),
        (["predict", "tiny", "--output", "out.pdf"], ".csv"),
        (["evaluate", "tiny"], "--gold"),
        (["categories", "retire", "tiny", "Sports\\Tenis"], "Tennis"),
    ],
)
def test_a_mistake_gives_one_line(cli, tiny, arguments, cause):
    result = cli(*arguments, fails=True, cwd=tiny.folder.parent)
    assert result.stdout == ""
    (line,) = result.stderr.splitlines()
    assert cause in line


def test_a_wrong_setting_is_named(cli, tiny):
    (tiny.folder / "protolabel.toml").write_text('max_labels = "many"')
    assert "max_labels" in cli("status", tiny.folder, fails=True).stderr
