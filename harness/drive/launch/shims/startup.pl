# Read by every Perl through PERL5OPT: seeds rand. It loads no module, since that would hide the program's own.
# The next line keeps this file's path out of warnings and stack traces.
#line 4 "<pin>"
package _HarnessPin;

my $root = $ENV{HARNESS_PIN_RANDOM_32};
my ( $reseeds, $forks, $is_own ) = ( 0, 0, 0 );

sub derived {
    my $seed = $root;
    $seed = ( $seed * 69069 + ord ) % 4294967291 for split //, "@_ of the seed";
    return $seed;
}

# The modules of `perl -MName` load before this file, and Perl does not tell whether one of them has set a seed.
sub may_be_seeded {
    local ( $/, $., $_ );
    for my $path ( grep { defined && !ref && $_ ne $ENV{HARNESS_PIN_PERL} } values %INC ) {
        open my $source, '<', $path or next;
        return 1 if <$source> =~ /^(?:BEGIN\s*\{\s*)?srand\b\s*\(?\s*[\w\$-]/m;
    }
    return 0;
}

sub pin {
    CORE::srand($root);

    *CORE::GLOBAL::srand = sub (;$) {
        return CORE::srand( $_[0] ) if $is_own = @_;
        # Later streams differ, or a game that reseeds in each round would deal one hand for ever.
        return CORE::srand( $reseeds++ ? derived("reseed $reseeds") : $root );
    };

    # Perl seeds at the first draw, so a child has a stream of its own only if its parent has drawn nothing yet.
    *CORE::GLOBAL::fork = sub () {
        return CORE::fork() if $is_own || $reseeds;
        my $next = CORE::rand();
        CORE::srand($root);
        if ( $next != CORE::rand() ) {
            CORE::srand( int( $next * 2**32 ) );
            return CORE::fork();
        }
        $forks++;
        my $pid = CORE::fork();
        ( $root, $forks ) = ( derived("fork $forks"), 0 ) if defined $pid && !$pid;
        CORE::srand($root);
        return $pid;
    };
}

if ( defined $root && !may_be_seeded() ) {
    pin() unless $] >= 5.038 && $ENV{PERL_RAND_SEED};
}
if ( my $common = $ENV{HARNESS_PIN_COMMON} && $ENV{HARNESS_PIN_PERL} ) {
    $common =~ s/startup\.pl\z/common.pl/;
    do $common;
    delete $INC{$common};
}
delete $INC{ $ENV{HARNESS_PIN_PERL} };
