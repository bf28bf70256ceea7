"""The layers of a Tibetan book: predicting, outlining, linking and correcting them."""
