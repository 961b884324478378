# Required by every Ruby through RUBYOPT: applies the pin under a fixed name, so that no backtrace holds a path.

eval(File.read(File.join(File.dirname(__FILE__), "seeds.rb")), binding, "<internal:pin>")
eval(File.read(File.join(File.dirname(__FILE__), "common.rb")), binding, "<internal:pin>") if ENV["HARNESS_PIN_COMMON"]

# Ruby lists this file as loaded only after its last line, so it is taken off the list when the next code is compiled.
if RUBY_ENGINE == "ruby" && (RUBY_VERSION.split(".").map(&:to_i) <=> [2, 6]) >= 0
  TracePoint.new(:script_compiled) { |trace| trace.disable if $LOADED_FEATURES.delete(__FILE__) }.enable
end
