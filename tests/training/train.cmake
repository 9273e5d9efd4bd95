# Runs TRAINER on SHADERS, as glslang writes them and as spirv-opt leaves them. codegen/tune.cmake calls this.
set(counting ${FOLDER}/CMakeFiles/codegen-counting.dir)
set(work ${FOLDER}/training)

function(run)
    execute_process(COMMAND ${ARGN} WORKING_DIRECTORY ${work} OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
endfunction()

file(GLOB_RECURSE old_counts ${FOLDER}/*.gcda)
if(old_counts)
    file(REMOVE ${old_counts})
endif()

foreach(shader IN LISTS SHADERS)
    get_filename_component(name ${shader} NAME)
    run(${GLSLANG} --target-env vulkan1.2 ${shader} -o plain.${name})
    run(${SPIRV_OPT} -O plain.${name} -o optimised.${name})
    foreach(form plain optimised)
        if(name MATCHES "^(.*)\\.vert$")
            list(APPEND pipelines ${form}.${name}+${form}.${CMAKE_MATCH_1}.frag)
        elseif(name MATCHES "\\.comp$")
            list(APPEND pipelines ${form}.${name})
        endif()
    endforeach()
endforeach()

foreach(target gfx1030 gfx1100)
    foreach(wave 32 64)
        run(${TRAINER} --emit object --repeat 20 --target ${target} --wave ${wave} ${pipelines})
    endforeach()
endforeach()

file(COPY ${counting}/ DESTINATION ${FOLDER}/CMakeFiles/codegen-parts.dir FILES_MATCHING PATTERN *.gcda)
file(WRITE ${work}/done.h "")
