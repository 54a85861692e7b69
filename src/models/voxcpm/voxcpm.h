/* VoxCPM-0.5B, VoxCPM1.5 and VoxCPM2, from their published folders. */
#pragma once

#include "src/engine/model.h"

#define CLTTS_VOXCPM_1_LANGUAGES "en zh"
#define CLTTS_VOXCPM_2_LANGUAGES \
  "en zh ar da de el es fi fr he hi id it ja km ko lo ms my nl no pl pt ru sv sw th tl tr vi"

extern const ClttsModelFamily cltts_voxcpm_family;
extern const ClttsDistribution cltts_voxcpm_distribution;
