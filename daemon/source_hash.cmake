# Writes OUTPUT, a C file with a hash of the files named in LIST_FILE. Names count relative to ROOT, so that every
# checkout of the same sources agrees.
file(READ ${LIST_FILE} sources)
string(STRIP "${sources}" sources)
foreach(source IN LISTS sources)
    file(RELATIVE_PATH name ${ROOT} ${source})
    file(SHA256 ${source} digest)
    string(APPEND manifest "${digest} ${name}\n")
endforeach()
string(SHA256 hash "${manifest}")
string(SUBSTRING ${hash} 0 16 hash)
file(WRITE ${OUTPUT} "#include \"daemon/identity.h\"\n\nconst char identity_source_hash[] = \"${hash}\";\n")
