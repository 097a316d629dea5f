add_subdirectory(language)
