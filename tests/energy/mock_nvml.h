/* What a test shares with the mock of NVML, which exports one of these as `mock`. */
#ifndef WEIR_TEST_MOCK_NVML_H
#define WEIR_TEST_MOCK_NVML_H

enum { NVML_SUCCESS, UNINITIALIZED, NOT_SUPPORTED = 3, NO_PERMISSION, GPU_IS_LOST = 15 };

#define MOCK_BUS "0000:a1:02.1" /* of the first GPU */

typedef struct mock_nvml {
    unsigned long long millijoules, free_bytes;
    int refusal; /* of nvmlInit */
    int users, lost;
} mock_nvml;

#endif
