#include "sizes.h"

uint32_t ElementsOf(const gert::StorageShape* shape) {
  return shape->GetStorageShape().GetShapeSize();
}
