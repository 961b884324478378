# Has rand, Random, sample and shuffle draw from the stream that all languages share. Goldens hold its numbers.
# Each method first calls the real one, which raises the usual errors and shows what kind of result is due.

module HarnessPin
  module Common
    MODULUS = 2_147_483_647

    class << self
      def start
        @state = ENV["HARNESS_PIN_COMMON"].to_i
        @log = ENV["HARNESS_PIN_DRAWS"]
        @left_to_log = ENV["HARNESS_PIN_DRAWS_LIMIT"].to_i
        append("") if @log
      end

      def fraction
        @state = @state * 48_271 % MODULUS
        append(".") if (@left_to_log -= 1) >= 0
        @state.to_f / MODULUS
      end

      def below(count)
        (fraction * count).floor
      end

      # What to give in place of the block's result, which was drawn with that limit.
      def instead(limit)
        real = yield
        return real if real.nil? || !HarnessPin.reachable?
        return within(limit) if limit.is_a?(Range)
        return below(limit.to_int.abs) if real.is_a?(Integer)

        limit.is_a?(Numeric) && limit > 0 ? fraction * limit : fraction
      rescue StandardError => error
        raise HarnessPin.without_our_frames(error)
      end

      def serves?(generator)
        HarnessPin.reachable? && (generator == Random || generator.is_a?(Random))
      end

      def shuffle(items)
        (items.size - 1).downto(1) do |place|
          other = below(place + 1)
          items[place], items[other] = items[other], items[place]
        end
        items
      end

      private

      def within(range)
        span = range.end - range.begin
        return range.begin + fraction * span if span.is_a?(Float)

        range.begin + below(range.exclude_end? ? span.to_int : span.to_int + 1)
      end

      def append(mark)
        File.binwrite(@log, mark, mode: "ab")
      rescue SystemCallError
        @left_to_log = 0
      end
    end

    module Numbers
      def rand(*limit)
        Common.instead(limit.first) { super(*limit) }
      end

      def random_number(*limit)
        Common.instead(limit.first) { super(*limit) }
      end

      def bytes(count)
        real = super
        HarnessPin.reachable? ? Array.new(real.size) { Common.below(256) }.pack("C*") : real
      end
    end

    module Items
      def sample(*count, random: Random)
        return super unless Common.serves?(random)
        return empty? ? nil : at(Common.below(size)) if count.empty?

        left = Array.new(self)
        Array.new(super.size) { left.delete_at(Common.below(left.size)) }
      end

      def shuffle(random: Random)
        Common.serves?(random) ? Common.shuffle(Array.new(self)) : super
      end

      def shuffle!(random: Random)
        Common.serves?(random) ? Common.shuffle(self) : super
      end
    end
  end
end

HarnessPin::Common.start
Random.prepend(HarnessPin::Common::Numbers)
Random.singleton_class.prepend(HarnessPin::Common::Numbers)
Array.prepend(HarnessPin::Common::Items)

module Kernel
  HarnessPin::Common::REAL_RAND = method(:rand)
  remove_method :rand
  singleton_class.send(:remove_method, :rand)

  def rand(*limit)
    # Unlike Random.rand, this drops a limit's fraction, so that rand(0.5) is rand(0).
    whole = limit.first.is_a?(Numeric) ? limit.first.to_int : limit.first
    HarnessPin::Common.instead(whole) { HarnessPin::Common::REAL_RAND.call(*limit) }
  end
  module_function :rand
end
