#!/usr/bin/env bash
# Prints a kernel of $1 tests in a row. Each jumps into a row of as many steps, and step i adds i.
cat <<END
gpu.module @kernels {
gpu.func @kernel(%data: memref<8xi32>) kernel
    attributes {known_block_size = array<i32: 8, 1, 1>, known_grid_size = array<i32: 1, 1, 1>} {
  %lane = gpu.thread_id x
  %x = memref.load %data[%lane] : memref<8xi32>
END
for ((i = 0; i < $1; i++)); do
  cat <<END
  %c$i = arith.constant $i : i32
  %is$i = arith.cmpi eq, %x, %c$i : i32
  cf.cond_br %is$i, ^step$i(%c0 : i32), ^test$i
^step$i(%sum$i: i32):
  %n$i = arith.constant $i : i32
  %next$i = arith.addi %sum$i, %n$i : i32
  memref.store %next$i, %data[%lane] : memref<8xi32>
  cf.br ^step$((i + 1))(%next$i : i32)
^test$i:
END
done
cat <<END
  gpu.return
^step$1(%total: i32):
  gpu.return
}
}
END
