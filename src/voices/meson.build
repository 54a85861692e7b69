core_sources += files('catalogue.c', 'preferences.c', 'store.c', 'suggest.c')
