from reflectlab.app.seat_process.fork_server import main

main()
