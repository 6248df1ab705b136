// Shaped like the API that CANN generates. The first call of each pair plans, and the second runs.
#pragma once

#include <stdint.h>

typedef struct aclTensor aclTensor;
typedef struct aclOpExecutor aclOpExecutor;

int aclnnAddCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, const aclTensor* out,
                                   uint64_t* size, aclOpExecutor** executor);
int aclnnAddCustom(void* workspace, uint64_t size, aclOpExecutor* executor, void* stream);

int aclnnMulCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, const aclTensor* out,
                                   uint64_t* size, aclOpExecutor** executor);
int aclnnMulCustom(void* workspace, uint64_t size, aclOpExecutor* executor, void* stream);
