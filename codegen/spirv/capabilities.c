/*
 * The capabilities that we have; docs/capabilities.md lists them. Declaring another is no fault. But once something in
 * the entry point cannot be translated, the error is taken to be that capability's.
 */
#include "codegen/spirv/spirv.h"
#include "codegen/spirv/translator.h"

/* Those that only other stages use are here too, since a module may hold several stages. */
static const SpvCapability capabilities[] = {
    SpvCapabilityMatrix,
    SpvCapabilityShader,
    SpvCapabilityGeometry,
    SpvCapabilityTessellation,
    SpvCapabilityImageGatherExtended,
    SpvCapabilityStorageImageMultisample,
    SpvCapabilityUniformBufferArrayDynamicIndexing,
    SpvCapabilitySampledImageArrayDynamicIndexing,
    SpvCapabilityStorageBufferArrayDynamicIndexing,
    SpvCapabilityStorageImageArrayDynamicIndexing,
    SpvCapabilityClipDistance,
    SpvCapabilityCullDistance,
    SpvCapabilityImageCubeArray,
    SpvCapabilitySampleRateShading,
    SpvCapabilityInputAttachment,
    SpvCapabilitySampled1D,
    SpvCapabilityImage1D,
    SpvCapabilitySampledCubeArray,
    SpvCapabilitySampledBuffer,
    SpvCapabilityImageBuffer,
    SpvCapabilityImageMSArray,
    SpvCapabilityStorageImageExtendedFormats,
    SpvCapabilityImageQuery,
    SpvCapabilityDerivativeControl,
    SpvCapabilityInterpolationFunction,
    SpvCapabilityStorageImageReadWithoutFormat,
    SpvCapabilityStorageImageWriteWithoutFormat,
    SpvCapabilityGroupNonUniform,
    SpvCapabilityGroupNonUniformVote,
    SpvCapabilityGroupNonUniformArithmetic,
    SpvCapabilityGroupNonUniformBallot,
    SpvCapabilityGroupNonUniformShuffle,
    SpvCapabilityGroupNonUniformShuffleRelative,
    SpvCapabilityGroupNonUniformClustered,
    SpvCapabilityGroupNonUniformQuad,
    SpvCapabilityDrawParameters,
    SpvCapabilityStencilExportEXT,
    SpvCapabilityDemoteToHelperInvocation,
    SpvCapabilityFloat16,
    SpvCapabilityFloat64,
    SpvCapabilityInt8,
    SpvCapabilityInt16,
    SpvCapabilityInt64,
    SpvCapabilityInt64Atomics,
    SpvCapabilityStorageBuffer16BitAccess,
    SpvCapabilityUniformAndStorageBuffer16BitAccess,
    SpvCapabilityStoragePushConstant16,
    SpvCapabilityStorageInputOutput16,
    SpvCapabilityStorageBuffer8BitAccess,
    SpvCapabilityUniformAndStorageBuffer8BitAccess,
    SpvCapabilityStoragePushConstant8,
    SpvCapabilityAtomicFloat32AddEXT,
    SpvCapabilityAtomicFloat64AddEXT,
    SpvCapabilityAtomicFloat32MinMaxEXT,
    SpvCapabilityAtomicFloat64MinMaxEXT,
    SpvCapabilityDotProduct,
    SpvCapabilityDotProductInputAll,
    SpvCapabilityDotProductInput4x8Bit,
    SpvCapabilityDotProductInput4x8BitPacked,
    SpvCapabilityDenormPreserve,
    SpvCapabilityDenormFlushToZero,
    SpvCapabilitySignedZeroInfNanPreserve,
    SpvCapabilityRoundingModeRTE,
    SpvCapabilityRoundingModeRTZ,
    SpvCapabilityPhysicalStorageBufferAddresses,
    SpvCapabilityVariablePointersStorageBuffer,
    SpvCapabilityVariablePointers,
    SpvCapabilityVulkanMemoryModel,
    SpvCapabilityVulkanMemoryModelDeviceScope,
    SpvCapabilityShaderNonUniform,
    SpvCapabilityRuntimeDescriptorArray,
    SpvCapabilityInputAttachmentArrayDynamicIndexing,
    SpvCapabilityUniformTexelBufferArrayDynamicIndexing,
    SpvCapabilityStorageTexelBufferArrayDynamicIndexing,
    SpvCapabilityUniformBufferArrayNonUniformIndexing,
    SpvCapabilitySampledImageArrayNonUniformIndexing,
    SpvCapabilityStorageBufferArrayNonUniformIndexing,
    SpvCapabilityStorageImageArrayNonUniformIndexing,
    SpvCapabilityInputAttachmentArrayNonUniformIndexing,
    SpvCapabilityUniformTexelBufferArrayNonUniformIndexing,
    SpvCapabilityStorageTexelBufferArrayNonUniformIndexing,
    SpvCapabilitySubgroupBallotKHR,
    SpvCapabilitySubgroupVoteKHR,
    SpvCapabilityGroupNonUniformRotateKHR,
    SpvCapabilitySampledRect,
    SpvCapabilityImageRect,
    SpvCapabilityMinLod,
    SpvCapabilityMultiView,
    SpvCapabilityMultiViewport,
    SpvCapabilityShaderLayer,
    SpvCapabilityShaderViewportIndex,
    SpvCapabilityShaderViewportIndexLayerEXT,
    SpvCapabilityFragmentBarycentricKHR,
    SpvCapabilityDeviceGroup,
};

bool spirv_has_capability(uint32_t capability)
{
    for (size_t i = 0; i < COUNT_OF(capabilities); i++)
        if (capabilities[i] == capability)
            return true;
    return false;
}

void spirv_note_capability(Translator *t)
{
    uint32_t capability = spirv_word(t, 1);
    t->has_variable_pointers |=
        capability == SpvCapabilityVariablePointers || capability == SpvCapabilityVariablePointersStorageBuffer;
    if (!spirv_has_capability(capability))
        LIST_PUSH(t->context, t->lacking, capability);
}
