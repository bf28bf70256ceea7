"""Both whole canons, measured in parts that keep their libraries and can be resumed."""
