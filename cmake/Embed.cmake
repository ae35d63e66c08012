# Writes the file INPUT as the C array SYMBOL, to OUTPUT.
file(READ ${INPUT} hex HEX)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
file(WRITE ${OUTPUT} "#include <stddef.h>\nconst unsigned char ${SYMBOL}[] = \"${bytes}\";\n"
                     "const size_t ${SYMBOL}_size = sizeof ${SYMBOL} - 1;\n")
