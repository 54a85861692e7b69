core_sources += files('catalogue.c', 'store.c', 'suggest.c')
