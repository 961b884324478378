# Has rand and List::Util draw from the stream that all languages share. Goldens hold its numbers.
#line 3 "<pin>"
package _HarnessPin;

my $modulus = 2147483647;
my ( $state, $log_path ) = @ENV{qw(HARNESS_PIN_COMMON HARNESS_PIN_DRAWS)};
my $left_to_log = $ENV{HARNESS_PIN_DRAWS_LIMIT} || 0;

sub append {
    local ( $!, $^E );
    open my $log, '>>:raw', $log_path or return;
    syswrite $log, $_[0];
    close $log;
}

sub fraction {
    $state = $state * 48271 % $modulus;
    append('.') if $left_to_log-- > 0;
    return $state / $modulus;
}

sub sample {
    my ( $count, @left ) = @_;
    my @taken;
    push @taken, splice @left, int( fraction() * @left ), 1 while @left && @taken < int $count;
    return wantarray ? @taken : $taken[-1];
}

append('') if $log_path;

*CORE::GLOBAL::rand = sub (;$) {
    local $^W;
    return fraction() * ( 0 + $_[0] || 1 );
};

# With this, List::Util's shuffle follows the common rule by itself. Without `our`, -w would warn of the name.
{
    package List::Util;
    our $RAND = \&_HarnessPin::fraction;
}

# The sub gets a new body in place, since the program has imported it by now.
INIT {
    if ( defined &List::Util::sample ) {
        local ( $@, $^W );
        undef &List::Util::sample;
        eval 'sub List::Util::sample ($@) { goto &_HarnessPin::sample }';
    }
}
