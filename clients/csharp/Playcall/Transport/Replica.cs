#nullable enable

namespace Playcall.Transport
{
    using System;
    using System.Net;

    /// <summary>One record of one address, which is dialled again whenever its connection ends.</summary>
    internal sealed class Replica
    {
        private const double FirstPause = 0.05;
        private const double LongestPause = 2;
        private const double PauseGrowth = 1.6;

        // A connection that lasted this long was no failed attempt, so the back-off starts over.
        private const double SteadySeconds = 1;

        private readonly ReplicaPool _pool;
        private PlaycallException? _lastFailure;
        private double _pause = FirstPause;
        private double _dialTime;

        public Replica(ReplicaPool pool, Uri address, IPAddress record)
        {
            (_pool, Address, Record) = (pool, address, record);
            Dial();
        }

        public Uri Address { get; }

        public IPAddress Record { get; }

        /// <summary>Once DNS no longer lists it, it is used until its connection ends.</summary>
        public bool Listed { get; set; } = true;

        public Connection? Connection { get; private set; }

        public bool Usable => Connection?.Usable == true;

        /// <summary>Why it was last unusable. Null during the first dial.</summary>
        public PlaycallException? Failure => Connection?.Failure ?? _lastFailure;

        /// <summary>How many connections in a row were denied access.</summary>
        public int Denials { get; private set; }

        public void Tick(double seconds)
        {
            Connection?.Tick(seconds);
            if (Connection is { Ended: true, Failure: { } failure })
            {
                BackOff(Connection.Answered);
                Denials = failure.Reason == Reason.Unauthenticated ? Denials + 1 : 0;
                (Connection, _lastFailure) = (null, failure);
            }
            if (Connection == null && Listed && _dialTime <= _pool.Now)
            {
                Dial();
            }
        }

        private void Dial() => (Connection, _dialTime) = (new Connection(_pool, Address, Record), _pool.Now);

        private void BackOff(bool answered)
        {
            if (answered && _pool.Now - _dialTime >= SteadySeconds)
            {
                (_pause, _dialTime) = (FirstPause, _pool.Now);
            }
            else
            {
                _dialTime = _pool.Now + (_pause * (1 - (_pool.Random.NextDouble() / 2)));
                _pause = Math.Min(_pause * PauseGrowth, LongestPause);
            }
        }
    }
}
