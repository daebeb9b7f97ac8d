import os
import signal
import socket
from pathlib import Path
from urllib.error import HTTPError
from urllib.request import ProxyHandler, Request, build_opener

import pytest
from playwright.sync_api import expect

SOCKET_OPENS = """() => new Promise((done) => Object.assign(new WebSocket(`ws://${location.host}/_stcore/stream`),
  {onopen: () => done(true), onerror: () => done(false)}))"""


def status_of(url, data=None, **headers):
    try:
        return build_opener(ProxyHandler({})).open(Request(url, data, headers)).status
    except HTTPError as error:
        return error.code


def test_it_runs_among_a_users_own_files_and_stops_cleanly(tiny, tmp_path, serve, visit):
    (tmp_path / "pipeline.py").write_text("raise SystemExit('a file of the user')")
    (tmp_path / ".streamlit").mkdir()
    (tmp_path / ".streamlit" / "config.toml").write_text('[server]\nbaseUrlPath = "other"\nport = 1\n')
    server = serve("tiny", cwd=tmp_path, start_new_session=True)
    assert server.url.startswith("http://127.0.0.1:")
    assert visit(server.url).query
    server.process.send_signal(signal.SIGINT)
    assert server.process.wait(30) == 0
    with pytest.raises(ProcessLookupError):
        os.killpg(server.process.pid, 0)


def test_it_stops_quietly_while_it_starts(tiny, serve):
    server = serve(tiny.folder)
    server.process.terminate()
    assert server.process.wait(30) in (0, -signal.SIGTERM)


def test_other_sites_and_other_projects_are_turned_away(tiny, serve):
    url = serve(tiny.folder).url
    save = b'{"project": "another", "seat": "", "labeler": "", "actions": [{"kind": "card", "query": 0}]}'
    assert status_of(url) == 200
    assert status_of(url, Host="elsewhere.invalid") == 403
    assert status_of(f"{url}/desk/save", save, Origin="http://elsewhere.invalid") == 403
    assert status_of(f"{url}/desk/save", save) == 409
    assert status_of(f"{url}/desk/save", b"[") == 400
    assert not tiny.desk.history()


def test_beyond_loopback_nothing_is_shown_without_the_token(tiny, serve, visit):
    server = serve(tiny.folder, "--host", "0.0.0.0")
    url, token = server.url.replace("localhost", "127.0.0.1").split("/?token=")
    for path in ("/", "/?token=wrong", "/review", "/media/labels.csv", "/_stcore/host-config"):
        assert status_of(url + path) == 401
    assert status_of(f"{url}/desk/deal", b"{}") == 401
    arguments = Path(f"/proc/{server.process.pid}/cmdline")
    assert not arguments.exists() or token not in arguments.read_text()
    person = visit(url)
    assert not person.page.evaluate(SOCKET_OPENS)
    expect(person.page.get_by_role("alert")).to_have_text("")
    person.enter("Access token", "wrong")
    expect(person.page.get_by_role("alert")).to_contain_text("That token is wrong")
    person.enter("Access token", token)
    person.label("tennis")
    person.sees_status("saved")
    assert token not in person.page.url


def test_a_port_in_use_is_one_line(tiny, cli):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = cli("label", tiny.folder, "--no-browser", "--port", taken.getsockname()[1], fails=True)
    assert "is in use" in result.stderr
