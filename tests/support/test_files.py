import codecs

import pytest

from analyzer.errors import InputError
from analyzer.support.files import decode

MARKS = {"utf-8": codecs.BOM_UTF8, "utf-16-le": codecs.BOM_UTF16_LE, "utf-16-be": codecs.BOM_UTF16_BE}


@pytest.mark.parametrize(("encoding", "mark"), [("utf-8", b""), *MARKS.items()])
def test_text_as_editors_save_it(encoding, mark):
    assert decode(mark + "é\r\n\U0001d465\rz\n".encode(encoding), "f") == "é\n\U0001d465\nz\n"


@pytest.mark.parametrize("mark", [b"", codecs.BOM_UTF8])
def test_the_line_of_a_byte_that_is_not_text(mark):
    with pytest.raises(InputError, match=r"^f:3: the file is not UTF-8"):
        decode(mark + b"a\n\n\xe9\n", "f")
    assert decode(mark + b"a\xe9", "f", "replace") == "a\ufffd"
