package jtid.store.radix;

import static jdk.incubator.vector.VectorOperators.AND_NOT;
import static jdk.incubator.vector.VectorOperators.BIT_COUNT;
import static jdk.incubator.vector.VectorOperators.LSHL;
import static jdk.incubator.vector.VectorOperators.LSHR;
import static jdk.incubator.vector.VectorOperators.OR;
import static jdk.incubator.vector.VectorOperators.XOR;
import static jtid.store.radix.Layout.ADDRESS_SHIFT;

import jdk.incubator.vector.LongVector;
import jdk.incubator.vector.VectorSpecies;

/**
 * Takes the commonest steps for four or eight TIDs at a time, with the same results. Only {@link
 * KernelChoice} knows whether this class can load.
 *
 * <p>No loop carries a vector from one turn to the next. The JIT would know its class only from a
 * profile, which it skips when it is busy, and would then allocate every vector on the heap.
 */
final class VectorStride extends Stride {
  private static final VectorSpecies<Long> LONGS =
      LongVector.SPECIES_PREFERRED.length() > MAX_LANES
          ? LongVector.SPECIES_512
          : LongVector.SPECIES_PREFERRED;
  private static final int LANES = LONGS.length();

  @Override
  boolean usesVectors() {
    return true;
  }

  @Override
  void findElements(Directory directory) {
    for (int i = 0; i < length; i += LANES) {
      at(tids, i)
          .sub(directory.firstTid())
          .lanewise(LSHR, directory.rangeBits())
          .and(directory.wrap())
          .min(directory.last())
          .lanewise(LSHL, directory.sizeBits() + ADDRESS_SHIFT)
          .add(directory.address() << ADDRESS_SHIFT)
          .intoArray(places, i);
    }
  }

  @Override
  boolean findContainers(int kind) {
    int byteShift = byteShift(kind);
    long differences = 0;
    for (int i = 0; i < length; i += LANES) {
      LongVector tid = at(tids, i);
      LongVector word = at(words, i);
      LongVector upToBlock = at(masks, i).lanewise(LSHL, tid.lanewise(LSHR, 16).not());
      LongVector bytes = field(word, Byte.SIZE, 0xFFFF);
      LongVector fromEnd = offsetIndex(tid).lanewise(LSHR, byteShift).sub(bytes);
      LongVector skipped = upToBlock.lanewise(BIT_COUNT).and(0xFF).mul(bytes).add(fromEnd);
      word.add(skipped.lanewise(LSHL, ADDRESS_SHIFT))
          .and(sign(upToBlock.and(fromEnd)))
          .intoArray(places, i);
      differences |= word.lanewise(XOR, kind).and(sign(upToBlock)).reduceLanes(OR);
    }
    return Layout.kind(differences) != 0;
  }

  @Override
  void findBounds() {
    for (int i = 0; i < length; i += LANES) {
      LongVector tid = at(tids, i);
      LongVector word = at(words, i);
      LongVector index = offsetIndex(tid);
      LongVector offsetBits = word.lanewise(LSHR, 6);
      LongVector key = field(tid, 16, Lists.GROUP_BLOCKS - 1).lanewise(LSHL, offsetBits).or(index);
      LongVector before = key.lanewise(LSHR, word).add(2).lanewise(LSHL, 1);
      LongVector at = word.lanewise(LSHR, ADDRESS_SHIFT).sub(before);
      LongVector exists = sign(index.lanewise(LSHR, offsetBits).sub(1).lanewise(AND_NOT, at));
      key.intoArray(keys, i);
      at.and(exists).lanewise(LSHL, ADDRESS_SHIFT).intoArray(places, i);
    }
  }

  @Override
  long findBuckets() {
    long seen = 0;
    for (int i = 0; i < length; i += LANES) {
      LongVector word = at(words, i);
      LongVector bounds = at(heads, i);
      LongVector start = field(bounds, Character.SIZE, 0xFFFF);
      LongVector bytes = bounds.and(0xFFFF).sub(start).min(0xFF);
      LongVector wide = sign(word.and(0x1F).neg().add(Byte.SIZE));
      LongVector place =
          word.lanewise(LSHR, ADDRESS_SHIFT)
              .add(start)
              .lanewise(LSHL, ADDRESS_SHIFT)
              .or(bytes.lanewise(LSHL, wide.and(Byte.SIZE).add(Byte.SIZE)));
      place.intoArray(places, i);
      seen |= place.reduceLanes(OR);
    }
    return seen;
  }

  @Override
  void testBits(int less, int shift, int mask, long[] found) {
    long bits = 0;
    for (int i = length - LANES; i >= 0; i -= LANES) {
      LongVector bit = field(at(tids, i).sub(less), shift, mask);
      bits = bits << LANES | signBits(at(heads, i).lanewise(LSHL, bit.not()));
      found[i >>> 6] = bits;
    }
  }

  @Override
  void testBytes(long[] values, int mask, long[] found) {
    long bits = 0;
    for (int i = length - LANES; i >= 0; i -= LANES) {
      LongVector value = at(values, i).and(mask);
      LongVector wanted = value.mul(Containers.LOW_BITS);
      LongVector inHead = zeroBytes(at(heads, i).lanewise(XOR, wanted));
      LongVector inTail = zeroBytes(at(tails, i).lanewise(XOR, wanted));
      LongVector minusBits = field(at(places, i), 5, 0xFF << 3).neg();
      LongVector hasTail = sign(minusBits.add(Long.SIZE));
      // The shift drops what the last word has beyond the end.
      LongVector last = inHead.lanewise(AND_NOT, hasTail).or(inTail.and(hasTail));
      LongVector hits = last.lanewise(LSHL, minusBits).or(inHead.and(hasTail));
      bits = bits << LANES | signBits(hits.or(hits.neg()).and(minusBits).and(value.sub(0x100)));
      found[i >>> 6] = bits;
    }
  }

  @Override
  void testFullLeaves(long[] found) {
    long bits = 0;
    for (int i = length - LANES; i >= 0; i -= LANES) {
      LongVector tid = at(tids, i);
      LongVector upToLeaf =
          at(masks, i).lanewise(LSHL, tid.lanewise(LSHR, Layout.LEAF_SHIFT).not());
      LongVector fromEnd = offsetIndex(tid).sub(field(at(words, i), 12, 0xFFF));
      bits = bits << LANES | signBits(upToLeaf.and(fromEnd));
      found[i >>> 6] = bits;
    }
  }

  private static LongVector at(long[] array, int from) {
    return LongVector.fromArray(LONGS, array, from);
  }

  private static LongVector field(LongVector words, int shift, int mask) {
    return words.lanewise(LSHR, shift).and(mask);
  }

  private static LongVector offsetIndex(LongVector tids) {
    return tids.sub(1).and(0xFFFF);
  }

  /** Returns all ones in each lane that is negative, and else 0. */
  private static LongVector sign(LongVector lanes) {
    return lanes.lanewise(LSHR, 63).neg();
  }

  /** Returns a bit for each lane that is negative. */
  private static long signBits(LongVector lanes) {
    return lanes.lt(0).toLong();
  }

  private static LongVector zeroBytes(LongVector words) {
    return words.sub(Containers.LOW_BITS).lanewise(AND_NOT, words).and(Containers.HIGH_BITS);
  }
}
