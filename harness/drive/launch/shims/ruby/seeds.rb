# Gives Random a repeatable seed wherever it would take one from the system.

module HarnessPin
  class << self
    def start(root)
      @root = root
      @counts = Hash.new(0)
    end

    # The first generator and the first reseed start from the case's seed. Later ones differ from it, since a program
    # that makes a generator for each throw of a die would otherwise throw one number for ever.
    def next_seed(kind)
      return Random.urandom(16).unpack("H*").first.hex unless reachable?

      count = @counts[kind] += 1
      return @root if count == 1 && [:generator, :reseed].include?(kind)

      "#{@root} #{kind} #{count}".bytes.inject { |seed, byte| (seed * 1_099_511_628_211 + byte) % (2**89 - 1) }
    end

    def without_our_frames(error)
      error.backtrace.reject! { |line| line.start_with?(__FILE__) }
      error
    end

    # Only the main Ractor may touch this module's state.
    def reachable?
      !defined?(Ractor) || Ractor.current == Ractor.main
    end
  end

  module Generator
    def initialize(seed = HarnessPin.next_seed(:generator))
      super(seed)
    rescue StandardError => error
      raise HarnessPin.without_our_frames(error)
    end
  end

  module Seeding
    def srand(seed = HarnessPin.next_seed(:reseed))
      super(seed)
    rescue StandardError => error
      raise HarnessPin.without_our_frames(error)
    end

    def new_seed
      HarnessPin.next_seed(:new_seed)
    end
  end

  # Ruby seeds each child from the system. It has called this hook since 3.1.
  module Forking
    def _fork
      seed = HarnessPin.next_seed(:fork)
      pid = super
      if pid.zero?
        HarnessPin.start(seed)
        Random.srand(seed)
      end
      pid
    end
  end
end

if ENV["HARNESS_PIN_RANDOM_32"]
  root = ENV["HARNESS_PIN_RANDOM_32"].to_i
  HarnessPin.start(root)
  # The files of `ruby -r` load before this one, and may have set a seed. One from the system has 128 bits.
  Random.srand(root) unless Random.respond_to?(:seed) && Random.seed.bit_length <= 96
  Random.prepend(HarnessPin::Generator)
  Random.singleton_class.prepend(HarnessPin::Seeding)
  Process.singleton_class.prepend(HarnessPin::Forking) if Process.respond_to?(:_fork)

  module Kernel
    remove_method :srand
    singleton_class.send(:remove_method, :srand)

    def srand(*seed)
      Random.srand(*seed)
    end
    module_function :srand
  end
end
