def results(visitor):
    return visitor.page.locator(".st-key-results").inner_text()


def picture(visitor):
    curves = visitor.page.locator(".fc-curves > img")
    assert curves.evaluate("img => img.complete && img.naturalWidth > 0"), "The browser cannot read the picture."
    return curves.get_attribute("src")


def test_results_follow_a_slider_a_typed_value_and_reset(visitor):
    first = results(visitor.open("study-blueberry")), picture(visitor)
    slider = visitor.page.get_by_role("slider").first
    start = slider.input_value()
    assert results(visitor.nudge("Blanching", "PageDown")) != first[0] and picture(visitor) != first[1]
    assert (results(visitor.click("Reset")), picture(visitor)) == first and slider.input_value() == start

    visitor.page.get_by_text("Type the values").click()
    assert "Outside the data" in results(visitor.settle().fill("Blanching time (s)", 400))
    assert results(visitor.fill("Blanching time (s)", start)) == first[0]


def test_a_click_that_comes_with_a_move_is_not_lost(visitor):
    visitor.open("study-blueberry").page.evaluate(
        """() => {
            const slider = document.querySelector('[data-testid=stSlider] input');
            for (const kind of ['keydown', 'keyup'])
                slider.dispatchEvent(new KeyboardEvent(kind, {key: 'ArrowLeft', bubbles: true}));
            [...document.querySelectorAll('[role=radio]')].find(tab => tab.innerText == 'Trade-offs').click();
        }"""
    )
    assert "Balanced point" in visitor.settle().text
    assert visitor.panel("Predict").page.get_by_role("slider").first.input_value() != "90"


def test_the_address_names_the_panel_and_one_that_does_not_apply_opens_predict(visitor):
    assert visitor.open("study-blueberry").panel("Trade-offs").page.url.endswith("?panel=Trade-offs")
    assert "Balanced point" in visitor.open("study-blueberry", "Trade-offs").text
    assert "90% range" in results(visitor.click("Tomato sauce", "link"))
    assert "90% range" in results(visitor.open("study-tomato", "Window"))
