"""Label tables in three steps: `readers` gives cells, `columns` types them, `roles` and `labels` use them."""
