from egm_studio.engine.presets import DESCRIPTIONS, PRESETS


def test_presentation_mode_enlarges_the_faces_and_leaves_no_trace(user):
    window, learn = user.window, user.window.views["Learn"]

    def sizes():
        face = (learn.face.to_widget(0, 111) - learn.face.to_widget(0, 0)).y()
        return face, window.tabs.tabBar().height(), [dock.width() for dock in window.docks]

    usual = sizes()
    user.press("F9")
    face, tabs, _ = sizes()
    assert face > 1.2 * usual[0] and tabs > usual[1]
    assert learn.energy.height() > 250 and window.docks[1].isHidden()
    user.click_at(learn.face, 46, 50)
    assert window.parts["node"].isVisible()
    user.press("Esc")
    assert window.docks[1].isHidden()
    user.click_at(learn.face, 46, 50)
    user.press("F9")
    user.qtbot.waitUntil(lambda: sizes() == usual)
    assert window.method.widget().width() <= window.method.viewport().width()


def test_a_preset_is_described_and_keeps_the_geometry(user):
    box = user.window.method.editors["preset"]
    assert DESCRIPTIONS.keys() == PRESETS.keys() and DESCRIPTIONS["e-nmegm"] in box.toolTip()
    user.state.change("Larger", user.state.study.using(geometry="paper", nodes=9))
    user.pick(box, "nmegm")
    assert user.state.study.settings == PRESETS["nmegm"].changed(geometry="paper")


def test_a_notice_lasts_as_long_as_it_is_true(user):
    state, messages = user.state, user.window.messages
    state.notify("Welcome", until="dismissed")
    state.notify("About Photos")
    state.select(view="Photos")
    state.notify("Refused", until="edit")
    state.change_plan("Seed", seed=1)
    user.wait()
    assert messages.label.text() == "About Photos"
    user.go_to("Learn")
    assert messages.label.text() == "Welcome"
    user.window.menus["Help"].actions()[0].trigger()
    user.wait()
    assert messages.isHidden()
    user.choose("Close the lesson")
