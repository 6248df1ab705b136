// There is no device to call, so each function gives CANN's code for an inner error.
#include "aclnn_acme.h"

enum { kInnerError = 561000 };

int aclnnAddCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, const aclTensor* out,
                                   uint64_t* size, aclOpExecutor** executor) {
  return kInnerError;
}

int aclnnAddCustom(void* workspace, uint64_t size, aclOpExecutor* executor, void* stream) {
  return kInnerError;
}

int aclnnMulCustomGetWorkspaceSize(const aclTensor* x, const aclTensor* y, const aclTensor* out,
                                   uint64_t* size, aclOpExecutor** executor) {
  return kInnerError;
}

int aclnnMulCustom(void* workspace, uint64_t size, aclOpExecutor* executor, void* stream) {
  return kInnerError;
}
