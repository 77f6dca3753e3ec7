from fruitcore.study.study import Study
from fruitcore.study.variable import Variable
from pages.kit.text import in_plant_words


def test_a_quoted_name_becomes_its_caption_and_other_words_stay():
    sugar = Variable(name="tss_brix", label="Soluble solids", role="response")
    study = Study(name="juice", title="Juice", variables=(Variable(name="time", role="setting"), sugar))
    said = in_plant_words(study, 'The limit on "tss_brix" blocks it; "usual" takes time.')
    assert said == 'The limit on Soluble solids blocks it; "usual" takes time.'
