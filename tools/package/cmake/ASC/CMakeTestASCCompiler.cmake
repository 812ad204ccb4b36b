# The first compilation says what is missing, so no trial is made here.
set(CMAKE_ASC_COMPILER_WORKS TRUE)
