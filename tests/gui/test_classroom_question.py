from PySide6.QtCore import QEvent

from egm_studio.figures.answer import AnswerScene
from egm_studio.gui.views.classroom.question import WhoIsThis
from egm_studio.study.opening import open_study
from tests.gui.own_photos import make_photos


def test_a_node_is_marked_only_while_the_mouse_is_on_the_face(qtbot, qapp, tmp_path):
    study = open_study(make_photos(tmp_path)).using("nmegm")
    scene = AnswerScene.of(study, next(tmp_path.glob("ann/*")), 0)
    qtbot.addWidget(question := WhoIsThis())
    question.resize(800, 600)
    question.show()
    question.show_answer(scene)
    face = question.reference
    unmarked = len(face.panel.layers)
    qtbot.wait(20)
    qtbot.mouseMove(
        question.windowHandle(), face.mapTo(question, face.to_widget(*scene.points[0][0]))
    )
    assert len(face.panel.layers) > unmarked
    qapp.sendEvent(face, QEvent(QEvent.Type.Leave))
    assert len(face.panel.layers) == unmarked
