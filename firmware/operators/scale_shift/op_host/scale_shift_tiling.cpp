#include "scale_shift_tiling.h"

#include "log/log.h"
#include "register/op_impl_registry.h"
#include "tiling/platform/platform_ascendc.h"
#include "util/math_util.h"

namespace optiling {

using Ops::Base::CeilDiv;

constexpr uint32_t kTileBytes = 12000;
constexpr uint64_t kWithShift = 1;
constexpr uint64_t kWithoutShift = 2;

static ge::graphStatus Tile(gert::TilingContext* context) {
  const gert::Shape& x = context->GetInputShape(0)->GetStorageShape();
  OP_CHECK_IF(x.IsScalar() || x.GetShapeSize() == 0,
              OP_LOGE(context, "x must have rows, and must not be empty"), return ge::GRAPH_FAILED);
  const uint32_t columns = x[x.GetDimNum() - 1];
  const uint32_t rows = x.GetShapeSize() / columns;
  const gert::StorageShape* shift = context->GetOptionalInputShape(1);
  OP_CHECK_IF(shift != nullptr && shift->GetStorageShape() != gert::Shape{columns},
              OP_LOGE(context, "shift must be a vector of %u elements, as a row of x is", columns),
              return ge::GRAPH_FAILED);

  const platform_ascendc::PlatformAscendC chip(context->GetPlatformInfo());
  const uint32_t rowsPerCore = CeilDiv(rows, chip.GetCoreNumAiv());
  const uint32_t tile = kTileBytes / ge::GetSizeByDataType(context->GetInputDesc(0)->GetDataType());
  const uint32_t tiles = CeilDiv(columns, tile);

  ScaleShiftTiling tiling;
  tiling.set_rows(rows);
  tiling.set_columns(columns);
  tiling.set_rowsPerCore(rowsPerCore);
  tiling.set_tile(tile);
  tiling.set_tiles(tiles);
#ifdef TAIL_BUG
  tiling.set_lastTile(columns % tile);  // right, unless the last tile is full
#else
  tiling.set_lastTile(columns - (tiles - 1) * tile);
#endif
  tiling.set_scale(*context->GetAttrs()->GetFloat(0));

  gert::TilingData* data = context->GetRawTilingData();
  tiling.SaveToBuffer(data->GetData(), data->GetCapacity());
  data->SetDataSize(tiling.GetDataSize());
  context->SetBlockDim(CeilDiv(rows, rowsPerCore));
  context->SetTilingKey(shift != nullptr ? kWithShift : kWithoutShift);
  return ge::GRAPH_SUCCESS;
}

IMPL_OP_OPTILING(ScaleShift).Tiling(Tile);

}  // namespace optiling
