import pandas as pd
from playwright.sync_api import expect


def downloaded(person, name):
    with person.page.expect_download() as download:
        person.click(f"Download {name}")
    return pd.read_csv(download.value.path())


def test_a_dated_log_comes_back_with_categories_and_gives_shares_by_month(example, serve, visit, tmp_path):
    log = tmp_path / "log.csv"
    log.write_text("query,count,date,note\ndog food,900,2024-01,a\ndog food,9,2024-02,b\n<b>tax</b>,900,2024-02,c\n")
    example.import_data(labels=pd.DataFrame({"query": ["<b>tax</b>"], "category": ["Money\\Taxes"]}))
    example.import_data(labels=pd.DataFrame({"query": ["dog food"], "category": ["Home\\Pets"]}))
    person = visit(serve(example.folder).url)
    page = person.page
    person.open("Data")
    person.upload(log)
    person.sees("dog food")
    person.waits()
    person.click("Import")
    person.is_told("3 rows read")
    person.click("Categorize the uploaded file")
    rows = downloaded(person, "categorized.csv")
    assert rows["note"].tolist() == ["a", "b", "c"] and rows["category_1"][2] == "Money\\Taxes"

    person.open("Shares")
    page.get_by_text("By month").click()
    person.sees("Queries that moved most")
    person.sees("<b>tax</b>")
    person.waits()
    assert page.get_by_role("img", name="by month").evaluate("(image) => image.naturalWidth") > 0
    assert set(downloaded(person, "shares.csv")["group"]) == {"2024-01", "2024-02", "(no date)"}
    person.open_card()
    expect(page.locator(".pace")).to_contain_text("of traffic checked")
