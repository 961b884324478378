"""The front end, which both back ends share: text in, a resolved tree and diagnostics out."""
