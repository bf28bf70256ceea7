"""The characters that the patterns of a book's structure take for Chinese."""

HAN = "㐀-鿿豈-﫿\U00020000-\U0003ffff〓"
