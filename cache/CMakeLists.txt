pkg_check_modules(CACHE_LIBRARIES REQUIRED IMPORTED_TARGET libcrypto libxxhash libzstd sqlite3)

add_library(cache STATIC
    bundle.c bundle_draft.c database.c disk.c folder.c inputs.c kept.c key.c mapping.c memory.c table.c)
target_include_directories(cache PUBLIC ${PROJECT_SOURCE_DIR})
target_link_libraries(cache PUBLIC PkgConfig::CACHE_LIBRARIES)
