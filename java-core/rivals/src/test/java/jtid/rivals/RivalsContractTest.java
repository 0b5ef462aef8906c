package jtid.rivals;

import jtid.contract.TidStoreContract;
import jtid.store.AnyOrderBuilder;
import jtid.store.Memory;
import jtid.store.TidStoreProvider;
import org.junit.jupiter.api.Nested;

class RivalsContractTest {
  abstract static class Contract extends TidStoreContract {
    private final TidStoreProvider provider;

    Contract(TidStoreProvider provider) {
      this.provider = provider;
    }

    @Override
    protected TidStoreProvider provider() {
      return provider;
    }
  }

  @Nested
  class Array extends Contract {
    Array() {
      super(new Rival.Array());
    }
  }

  @Nested
  class Tbm extends Contract {
    Tbm() {
      super(new Rival.Tbm());
    }
  }

  @Nested
  class Vtbm extends Contract {
    Vtbm() {
      super(new Rival.Vtbm());
    }
  }

  @Nested
  class Rtbm extends Contract {
    Rtbm() {
      super(new Rival.Rtbm());
    }
  }

  @Nested
  class Svtm extends Contract {
    Svtm() {
      super(new Rival.Svtm());
    }
  }

  @Nested
  class Eytzinger extends Contract {
    Eytzinger() {
      super(new Rival.Eytzinger());
    }
  }

  @Nested
  class Hash extends Contract {
    Hash() {
      super(new Rival.Hash());
    }
  }

  @Nested
  class Pagevec extends Contract {
    Pagevec() {
      super(new Rival.Pagevec());
    }
  }

  @Nested
  class ScalarPagevec extends Contract {
    ScalarPagevec() {
      super(
          new Rival("pagevec", "with the scalar kernel") {
            @Override
            AnyOrderBuilder.Ascending newStore(Memory memory) {
              return new PagevecStore(memory, new ScalarKernel());
            }
          });
    }
  }

  @Nested
  class Art extends Contract {
    Art() {
      super(new Rival.Art());
    }
  }

  @Nested
  class Roaring extends Contract {
    Roaring() {
      super(new Rival.Roaring());
    }
  }
}
