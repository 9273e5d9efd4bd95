add_executable(shaderd-dump EXCLUDE_FROM_ALL dump.c)
target_link_libraries(shaderd-dump PRIVATE codegen)

shaderd_suite(codegen
    SOURCES fixture.c ../shaders/harness/tools.c
        allocation.c arena.c division.c evaluate.c facts.c folds.c hazards.c instructions.c listings.c
        numbering.c regions.c validators.c
    LIBRARIES codegen verify)
