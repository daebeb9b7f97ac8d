"""The screen across a network of two hosts, which are network namespaces that the test makes for itself."""

import subprocess
import time

import pytest
from playwright.sync_api import expect

SERVER, CLIENT = "10.213.0.1", "10.213.0.2"  # they exist only inside the two namespaces
TOOLS = ("nginx", "openssl", "chromium")
# The `location` is the one in docs/screen.md.
NGINX = """
daemon off; master_process off; pid nginx.pid; error_log stderr;
events {}
http {
  access_log off;
  client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
  server {
    listen ADDRESS:8443 ssl; ssl_certificate cert.pem; ssl_certificate_key key.pem;
    location / {
      proxy_pass http://127.0.0.1:8501;
      proxy_http_version 1.1;
      proxy_set_header Host $http_host;
      proxy_set_header X-Forwarded-Proto https;
      proxy_set_header Upgrade $http_upgrade;
      proxy_set_header Connection upgrade;
      client_max_body_size 1000m;
    }
  }
}
"""


@pytest.fixture
def hosts(network):
    """The command prefixes that run a program on the server and on the client."""
    return network([SERVER, CLIENT], TOOLS)


@pytest.fixture
def browser(browser, hosts, tmp_path):
    """Chromium on the client."""
    launcher = tmp_path / "chromium-on-client"
    launcher.write_text(f'#!/bin/sh\nexec {" ".join(hosts[1])} chromium --no-proxy-server "$@"\n')
    launcher.chmod(0o700)
    launched = browser.browser_type.launch(executable_path=launcher)
    yield launched
    launched.close()


@pytest.fixture
def proxy(hosts, tmp_path):
    request = "openssl req -x509 -newkey rsa:2048 -nodes -keyout key.pem -out cert.pem -days 1 -subj /CN=screen"
    subprocess.run(request.split(), cwd=tmp_path, check=True, capture_output=True)
    (tmp_path / "nginx.conf").write_text(NGINX.replace("ADDRESS", SERVER))
    with subprocess.Popen([*hosts[0], "nginx", "-p", tmp_path, "-c", "nginx.conf", "-e", "stderr"]) as nginx:
        while nginx.poll() is None and not (tmp_path / "nginx.pid").exists():
            time.sleep(0.05)
        assert nginx.poll() is None
        yield f"https://{SERVER}:8443"
        nginx.kill()


def test_two_people_label_from_another_host_directly_and_through_tls(example, hosts, proxy, serve, visit, stored):
    server = serve(example.folder, "--host", "0.0.0.0", port=8501, prefix=hosts[0])
    token = server.url.split("token=")[1]
    direct = visit(server.url.replace("localhost", SERVER))
    first = direct.label("pet")
    direct.sees_status("saved")

    person = visit(proxy, ignore_https_errors=True)
    page = person.page
    person.enter("Access token", "wrong")
    expect(page.get_by_role("alert")).to_contain_text("That token is wrong")
    person.enter("Access token", token)
    person.enter("Your name", "Bob")
    second = person.label("tax")
    person.sees_status("saved")
    assert page.url == f"{proxy}/"
    assert [cookie["secure"] for cookie in page.context.cookies() if cookie["name"] == "protolabel-8501"] == [True]
    assert (stored(example), stored(example, "Bob")) == ({first: ("Home\\Pets",)}, {second: ("Money\\Taxes",)})

    person.open("Data")
    person.upload({"name": "more.txt", "mimeType": "", "buffer": b"one more\n"})
    person.click("Import")
    person.sees("queries: more.txt")
    person.click("Export the labels")
    with page.expect_download() as download:
        person.click("Download labels.csv")
    assert second in download.value.path().read_text(encoding="utf-8-sig")

    person.search("dog").first.check()
    server.process.kill()  # the proxy now answers in its place
    person.click("None applies")
    person.is_told("The server does not answer. This browser keeps trying.")
