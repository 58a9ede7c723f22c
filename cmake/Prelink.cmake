# Turns cargo's archive (INPUT) into one object (OUTPUT) whose only global symbols are the functions of HEADER.
# The archive exports Rust's whole runtime, which clashes with any other Rust static library in a program.
cmake_minimum_required(VERSION 3.22)

file(READ "${HEADER}" header)
string(REGEX REPLACE "//[^\n]*" "" header "${header}")
string(REGEX MATCHALL "sig_[a-z0-9_]+\\(" functions "${header}")
list(TRANSFORM functions REPLACE "\\(" "")
list(TRANSFORM functions PREPEND --require-defined= OUTPUT_VARIABLE roots)
list(TRANSFORM functions PREPEND --keep-global-symbol= OUTPUT_VARIABLE exports)

set(object "${OUTPUT}.partial")

# Section groups are dissolved, or the final link would merge them with their namesakes in another library.
execute_process(COMMAND "${LD}" -r --force-group-allocation --gc-sections ${roots} -o "${object}" "${INPUT}"
    COMMAND_ERROR_IS_FATAL ANY)
# The bitcode goes first: where an older LLVM is installed, its plugin crashes nm on it.
execute_process(COMMAND "${OBJCOPY}" --remove-section=.llvmbc --remove-section=.llvmcmd ${STRIP} "${object}"
    COMMAND_ERROR_IS_FATAL ANY)

# The code that was dropped leaves its imports behind, and weak ones turn strong. They would break the link of a library
# that imports them weakly, such as another Rust runtime.
execute_process(COMMAND "${NM}" --undefined-only --portability "${object}" OUTPUT_VARIABLE imports COMMAND_ERROR_IS_FATAL ANY)
string(REGEX REPLACE "([^ \n]+) [^\n]*\n" "--strip-unneeded-symbol=\\1;" unless_used "${imports}")

execute_process(COMMAND "${OBJCOPY}" ${exports} ${unless_used} "${object}" COMMAND_ERROR_IS_FATAL ANY)
file(RENAME "${object}" "${OUTPUT}")
